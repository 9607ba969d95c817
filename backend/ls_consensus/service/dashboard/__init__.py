"""The live pages, and the routes that they and QA loops use. The app checks the password."""
