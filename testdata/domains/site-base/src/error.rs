#[derive(Debug)]
pub enum Error {
    Missing(String),
    Invalid(String),
    Poisoned,
    Io(std::io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error::Io(error)
    }
}

impl<T> From<std::sync::PoisonError<T>> for Error {
    fn from(_: std::sync::PoisonError<T>) -> Self {
        Error::Poisoned
    }
}

#[macro_export]
macro_rules! note {
    ($($arg:tt)*) => { eprintln!($($arg)*) };
}
