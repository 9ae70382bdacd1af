"""Finding where on a page each labelled value stands."""
