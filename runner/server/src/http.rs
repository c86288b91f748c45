//! The routes, and the checks that every request goes through.

use std::collections::HashMap;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{ConnectInfo, DefaultBodyLimit, Path, Query, Request, State, WebSocketUpgrade};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Extension, Json, Router};
use docmuster_document::input::Field;
use docmuster_document::names::{Named, suggest};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::access::Denial;
use super::arguments::{needed, read_arguments};
use super::catalog::Tool;
use super::connection::{Door, Standing};
use super::page::PageFile;
use super::socket::Line;
use super::tools::Saving;
use super::{CallError, Caller, Gate, Rank, Tools, page, tasks, workspace};

pub(crate) const MOST_MESSAGE: usize = 16 << 20;

pub(crate) type Answer = Result<Json<Value>, CallError>;

impl IntoResponse for CallError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code().0).unwrap_or_default();
        let advice = match self {
            Self::NoToken => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            Self::TooFast => Some([(header::RETRY_AFTER, "1")]),
            _ => None,
        };
        (status, advice, Json(self.to_json())).into_response()
    }
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        let cause = match self {
            Self::Unknown => return CallError::NoToken.into_response(),
            Self::TooFast => return CallError::TooFast.into_response(),
            Self::Withdrawn => "withdrawn",
            Self::OtherDocuments => "other_documents",
        };
        let mut refusal = CallError::NoToken.to_json();
        refusal["error"] = self.to_string().into();
        refusal["cause"] = cause.into();
        let advice = [(header::WWW_AUTHENTICATE, "Bearer")];
        (StatusCode::UNAUTHORIZED, advice, Json(refusal)).into_response()
    }
}

impl Gate {
    /// Answers until the server is stopped.
    pub async fn listen(self: Arc<Self>, listener: TcpListener, page: &[PageFile]) {
        let (server, stop) = (self.server.clone(), self.server.stop.clone());
        // Our own checks come first, and cover every route.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false);
        let config = config.with_json_response(true).with_max_request_body_bytes(MOST_MESSAGE);
        let mcp = StreamableHttpService::new(
            move || Ok(Tools::over_http(server.clone())),
            Arc::new(NeverSessionManager::default()),
            config,
        );
        let with_token = Router::new()
            .route_service("/mcp", mcp)
            .route("/api/tools/{tool}", post(call_tool))
            .route("/api/tokens", get(list_tokens).post(issue_token))
            .route("/api/tokens/{name}", delete(withdraw_token))
            .merge(tasks::routes())
            .merge(workspace::routes())
            .fallback(async || CallError::NotFound("there is no such path".to_owned()))
            .layer(middleware::from_fn_with_state(self.clone(), check_token));
        let routes = Router::new()
            .merge(page::routes(page))
            .route("/health", get("ok\n"))
            .route("/sync", get(hocuspocus))
            .route("/y/{*name}", get(y_websocket))
            .merge(with_token)
            .layer(DefaultBodyLimit::max(MOST_MESSAGE))
            .layer(middleware::from_fn_with_state(self.clone(), check_source))
            .with_state(self);
        let routes = routes.into_make_service_with_connect_info::<Standing>();
        tokio::select! {
            _ = axum::serve(Door::new(listener), routes) => {}
            () = stop.cancelled() => {}
        }
    }
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

async fn check_source(
    State(gate): State<Arc<Gate>>,
    ConnectInfo(standing): ConnectInfo<Standing>,
    request: Request,
    next: Next,
) -> Result<Response, CallError> {
    standing.note_request();
    gate.check_source(
        text_of(request.headers(), header::HOST),
        text_of(request.headers(), header::ORIGIN),
    )?;
    let mut response = next.run(request).await;
    // The page's address has the token in it.
    for (name, value) in [
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    Ok(response)
}

async fn check_token(
    State(gate): State<Arc<Gate>>,
    ConnectInfo(standing): ConnectInfo<Standing>,
    mut request: Request,
    next: Next,
) -> Result<Response, Denial> {
    let given = text_of(request.headers(), header::AUTHORIZATION).and_then(|it| it.split_once(' '));
    let caller = gate.admit(
        given
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim()),
    )?;
    standing.trust();
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

/// The buffers start small, since most editors are idle most of the time.
fn upgrade(upgrade: WebSocketUpgrade, line: impl FnOnce() -> Line + Send + 'static) -> Response {
    let limited =
        upgrade.max_message_size(MOST_MESSAGE).max_frame_size(MOST_MESSAGE).read_buffer_size(2048);
    limited.on_upgrade(|socket| line().run(socket))
}

async fn hocuspocus(
    State(gate): State<Arc<Gate>>,
    ConnectInfo(standing): ConnectInfo<Standing>,
    socket: WebSocketUpgrade,
) -> Response {
    upgrade(socket, || Line::hocuspocus(gate, standing))
}

async fn y_websocket(
    State(gate): State<Arc<Gate>>,
    Path(name): Path<String>,
    ConnectInfo(standing): ConnectInfo<Standing>,
    Query(query): Query<HashMap<String, String>>,
    socket: Result<WebSocketUpgrade, axum::extract::ws::rejection::WebSocketUpgradeRejection>,
) -> axum::response::Result<Response> {
    let caller = gate.admit(query.get("token").map(String::as_str))?;
    standing.trust();
    let room = gate.server.room(&name)?;
    Ok(socket.map_or_else(IntoResponse::into_response, |socket| {
        upgrade(socket, || Line::y_websocket(gate, standing, room, caller))
    }))
}

/// An empty body is an empty object.
pub(crate) fn json_of(body: &[u8]) -> Result<Value, CallError> {
    serde_json::from_slice(if body.is_empty() { b"{}" } else { body })
        .map_err(|error| CallError::BadRequest(format!("the body is not JSON: {error}")))
}

async fn call_tool(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    body: Bytes,
) -> Answer {
    let unknown = || {
        CallError::NotFound(format!("there is no tool `{name}`; {}", suggest(&name, Tool::names())))
    };
    gate.server
        .call(&caller, Tool::from_name(&name).ok_or_else(unknown)?, json_of(&body)?, Saving::Soon)
        .await
        .map(Json)
}

async fn list_tokens(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
) -> Answer {
    caller.needs(Rank::Owner).map(|()| Json(json!(gate.guests())))
}

async fn issue_token(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    body: Bytes,
) -> Answer {
    caller.needs(Rank::Owner)?;
    let (name, rank) = read_arguments(&json_of(&body)?, |table| {
        needed(table, "name").zip(table.need("role").and_then(Field::choice))
    })?;
    Ok(Json(json!({ "token": gate.invite(&name, rank)? })))
}

async fn withdraw_token(
    State(gate): State<Arc<Gate>>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Answer {
    caller.needs(Rank::Owner)?;
    gate.withdraw(&name).map(|()| Json(json!({})))
}
