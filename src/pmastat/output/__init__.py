"""Results as terminal tables, CSV, JSON, workbooks, plots and reports."""
