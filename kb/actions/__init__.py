"""Every write. Each function checks permission, acts in one transaction, and records who and why."""
