//! Turns result CSVs into one HTML page.
