"""What template.yaml says: the resources, the functions and their roles."""
