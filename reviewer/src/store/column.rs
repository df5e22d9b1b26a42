//! How Rust values are kept in columns.

use jiff::Timestamp;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Error, Row, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Json<T>(pub T);

pub struct Micros(pub Timestamp);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        text.map(Into::into).map_err(|cause| Error::ToSqlConversionFailure(cause.into()))
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str_or_null()?.unwrap_or("null"))
            .map(Self)
            .map_err(FromSqlError::other)
    }
}

impl ToSql for Micros {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.0.as_microsecond().into())
    }
}

impl FromSql for Micros {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_microsecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// A JSON column. NULL reads as `None`.
pub fn json<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<T> {
    row.get(column).map(|Json(value)| value)
}

pub fn time(row: &Row, column: &str) -> rusqlite::Result<Timestamp> {
    row.get(column).map(|Micros(time)| time)
}

/// The turn's number, from 1, in a query over `json_each(<branch>) AS branch`.
pub fn turn_number(row: &Row) -> rusqlite::Result<usize> {
    row.get("position").map(|position: u32| position as usize + 1)
}
