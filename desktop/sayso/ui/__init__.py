"""The windows and the tray icon: views of the event stream. Nothing else imports Qt."""
