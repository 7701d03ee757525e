//! Where the picture is shown: the windows and the control page.

pub mod preview_publisher;
pub mod surfaces;
