"""What happens to the records of any kind of portal, between their source and the store."""
