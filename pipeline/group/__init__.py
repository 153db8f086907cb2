"""Many articles: index, candidates, groups and rulings. It is handed a judge, and knows of no database."""
