"""What a run leaves for people: tables, `metrics.json` and `report.html`."""
