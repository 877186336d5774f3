"""The `inducta` command: thin, and importing what a command needs only when it runs."""
