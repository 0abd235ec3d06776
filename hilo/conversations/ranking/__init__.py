"""From a query to excerpts: the evidence, the exchanges around the best matches, their scores, and what is shown."""
