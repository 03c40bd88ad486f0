"""What every write runs on: transactions, locks, reruns, inserts and queued tasks."""
