"""What any program needs: settings, errors, files, clock, audio, logs and child processes."""
