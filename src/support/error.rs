//! The library's error.

/// A request that cannot be met, such as an unknown name or an impossible shape.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// `error` with all its causes, so that no type of another crate becomes public.
    pub(crate) fn with_causes(error: anyhow::Error) -> Self {
        Self::new(format!("{error:#}"))
    }

    /// A mistyped `name`, with the right ones.
    pub(crate) fn unknown<'a>(
        lack: &str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        Self::new(format!("{lack} '{name}'; choose from {}", known.collect::<Vec<_>>().join(", ")))
    }
}
