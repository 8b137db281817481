"""Forecasts and warnings of the Japan Meteorological Agency (JMA)."""
