"""The vocabulary, the validated result types and the lesson folder."""
