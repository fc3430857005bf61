"""Who the teacher is, which seat is which, and what each of them does."""
