"""Speech providers, each behind `provider.Provider`."""
