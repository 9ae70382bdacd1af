"""Records' own pages: the fields that they add, and what they show of a record that is gone."""
