"""Who may administer a project, and how its crawls are set up, started and watched."""
