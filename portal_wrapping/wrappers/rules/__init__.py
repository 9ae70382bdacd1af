"""The default transducer: a weighted rule for each field."""
