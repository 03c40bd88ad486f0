"""The speaker id of an account that speaks to another owner's agent."""

# No username holds either of these, so one guest's id cannot turn into another's.
GUEST = "{} (guest)"
APART = "'"
