"""Language models, each behind `model.Model`."""
