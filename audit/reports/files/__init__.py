"""Reports as CSV and XLSX files: real numbers in major units, real dates, and names that stay text."""
