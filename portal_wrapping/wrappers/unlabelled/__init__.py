"""Finding records and fields on pages that nobody has labelled."""
