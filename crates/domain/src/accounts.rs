use crate::{Role, Timestamp, TokenId, wire};

wire! {
    pub struct Account {
        pub name: String,
        pub roles: Vec<Role>,
        pub disabled: bool,
    }

    pub struct Token {
        pub id: TokenId,
        pub created_at: Timestamp,
    }
}
