"""What turns a face into a code: the AIM encoder, or a recogniser that the user added."""
