"""Looking at a task's stored comments: the filter form, pages of comments, and their summary."""
