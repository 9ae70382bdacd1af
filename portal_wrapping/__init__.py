"""Search forms as services, and wrappers that read their result pages."""
