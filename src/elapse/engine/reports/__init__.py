"""The case report, as a page of HTML and as CSV."""
