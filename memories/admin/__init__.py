"""The admin. `viewing.py` holds who sees what, and `writing.py` how changes reach the actions."""

from django.contrib import admin

from memories.admin import agents, channels, logs, memories, notebooks, owners, tokens

__all__ = ["agents", "channels", "logs", "memories", "notebooks", "owners", "tokens"]

admin.site.site_header = admin.site.site_title = "Buzzsite admin"
admin.site.index_title = "Records"
admin.site.site_url = "/knowledge/"
# Beside it and the filters, a laptop's screen has room for half of a list's columns.
admin.site.enable_nav_sidebar = False
