"""Where a person stands in an investigation. An empty status is unknown."""

STATUSES = ("missing", "unidentified", "located", "deceased", "other")
