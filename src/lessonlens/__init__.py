"""Turn a lesson recording into a timeline of what the teacher and the students did."""
