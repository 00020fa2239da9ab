"""Sound to text: microphones, voice detection, endpointing and speech providers."""
