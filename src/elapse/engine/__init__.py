"""Photos, faces, networks, aging, matching, cases and evaluation. No Qt."""
