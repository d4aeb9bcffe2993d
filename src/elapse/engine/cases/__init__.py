"""A case: one folder that holds an investigation's photos, people, searches and audit log."""
