"""The offline HTML report of a lesson."""
