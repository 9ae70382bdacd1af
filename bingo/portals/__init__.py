"""The Deep Web in a project: the registry of services, their harvest, and live search."""
