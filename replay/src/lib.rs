//! The Boresight replay format, with its writer and reader.
