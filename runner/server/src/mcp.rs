//! MCP, as a thin skin on the tools.

use std::sync::Arc;

use docmuster_document::names::Named;
use docmuster_engine::cancel::Cancel;
use docmuster_engine::http;
use docmuster_engine::protocol::{Profile, StepResult};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::catalog::{Effect, INSTRUCTIONS, Tool};
use super::tools::Saving;
use super::tools::fitting::{json_size, shortened};
use super::{CallError, Caller, Rank, Server};

/// The lowest limit among the agents is Codex's for a model that it does not know. It cuts the
/// middle out of an answer of over 12,000 bytes, its own heading included.
const ANSWER_BYTES: usize = 11_800;

/// Claude Code cuts the middle out of an error of over 10,000 characters.
const ERROR_BYTES: usize = 9_800;

#[derive(Clone)]
pub struct Tools {
    backend: Backend,
    /// On standard input, every call is by one participant on one document.
    fixed: Option<(String, Profile)>,
}

#[derive(Clone)]
enum Backend {
    Here(Arc<Server>),
    /// Another process's server, with its token.
    There(reqwest::Client, String, String),
}

impl Tools {
    /// Each request says who calls, and on which document.
    pub(super) fn over_http(server: Arc<Server>) -> Self {
        Self { backend: Backend::Here(server), fixed: None }
    }

    pub fn here(server: Arc<Server>, document: String, profile: Profile) -> Self {
        Self { backend: Backend::Here(server), fixed: Some((document, profile)) }
    }

    /// Fails unless the server answers for the document.
    pub async fn there(
        url: &str,
        token: String,
        document: String,
        profile: Profile,
    ) -> Result<Self, CallError> {
        let address = reqwest::Url::parse(url).map_err(|error| {
            CallError::BadRequest(format!("`{url}` is not an address: {error}"))
        })?;
        let client =
            http::client(&address).map_err(|error| CallError::Failed(error.to_string()))?;
        let tools = Self {
            backend: Backend::There(client, url.trim_end_matches('/').to_owned(), token),
            fixed: Some((document, profile)),
        };
        let answer = tools.call(None, Tool::GetSchema, json!({})).await?;
        match answer["error"].as_str() {
            Some(refusal) => Err(CallError::Failed(refusal.to_owned())),
            None => Ok(tools),
        }
    }

    /// Answers within the size that agents take, unless the arguments give another.
    async fn answer(&self, caller: Option<&Caller>, tool: Tool, mut arguments: Value) -> Value {
        let mut added = Vec::new();
        if arguments["max_bytes"].is_null() {
            arguments["max_bytes"] = ANSWER_BYTES.into();
            added.push("max_bytes");
        }
        if self.fixed.is_some() {
            added.push("document");
        }
        let mut answer =
            self.call(caller, tool, arguments).await.unwrap_or_else(|error| error.to_json());
        if let Some(Value::Object(next)) = answer.get_mut("next") {
            next.retain(|key, _| !added.contains(&key.as_str()));
        }
        answer
    }

    /// Another server's refusal is passed on as an answer, so that it keeps its `kind`.
    async fn call(
        &self,
        caller: Option<&Caller>,
        tool: Tool,
        mut arguments: Value,
    ) -> Result<Value, CallError> {
        if let Some((document, profile)) = &self.fixed {
            (arguments["document"], arguments["profile"]) = (json!(document), json!(profile));
        }
        let (client, url, token) = match &self.backend {
            Backend::Here(server) => {
                let own = self.fixed.as_ref().map(|_| Caller::new("owner", Rank::Owner));
                return server
                    .call(
                        own.as_ref().or(caller).ok_or(CallError::NoToken)?,
                        tool,
                        arguments,
                        Saving::AtOnce,
                    )
                    .await;
            }
            Backend::There(client, url, token) => (client, url, token),
        };
        let request = client
            .post(format!("{url}/api/tools/{tool}"))
            .bearer_auth(token)
            .timeout(std::time::Duration::from_secs(60))
            .body(arguments.to_string());
        let lost = |error: reqwest::Error| {
            CallError::Failed(format!(
                "the server did not answer ({}); if this was an edit, send it again with its request_id",
                error.without_url()
            ))
        };
        let response = request.send().await.map_err(lost)?;
        let (status, body) = (response.status(), response.bytes().await.map_err(lost)?);
        match serde_json::from_slice::<Value>(&body) {
            Ok(result) if status.is_success() && result.is_object() => Ok(result),
            Ok(refusal) if refusal["error"].is_string() => Ok(refusal),
            _ => Err(CallError::Failed(format!(
                "the answer, with status {status}, is not a docmuster server's"
            ))),
        }
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("docmuster", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let described = |&tool: &Tool| {
            let schema =
                tool.input_schema(self.fixed.is_none()).as_object().cloned().unwrap_or_default();
            let hints = ToolAnnotations::new()
                .read_only(tool.effect() == Effect::Reads)
                .destructive(tool.effect() == Effect::Destroys)
                .idempotent(tool.is_idempotent())
                .open_world(false);
            rmcp::model::Tool::new(tool.name(), tool.description(), schema).with_annotations(hints)
        };
        Ok(ListToolsResult::with_all_items(Tool::ALL.iter().map(described).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = Tool::from_name(&request.name).ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)
        })?;
        let caller = context
            .extensions
            .get::<axum::http::request::Parts>()
            .and_then(|parts| parts.extensions.get::<Caller>());
        let mut arguments = request.arguments.unwrap_or_default();
        let asks_for_content = arguments.get("in_content") == Some(&Value::Bool(true));
        // Any other value stays, and is refused as a mistake.
        if tool == Tool::ReadDocument && arguments.get("in_content").is_some_and(Value::is_boolean)
        {
            arguments.shift_remove("in_content");
        }
        let predates_structured_content =
            context.protocol_version().is_some_and(|it| it < ProtocolVersion::V_2025_06_18);
        let mut answer = self.answer(caller, tool, arguments.into()).await;
        if asks_for_content && let Some(next) = answer.get_mut("next") {
            next["in_content"] = true.into();
        }
        let needs_content = asks_for_content || predates_structured_content;
        Ok(CallToolResponse::Complete(match answer {
            _ if is_error(&answer) => error_result(answer),
            _ if tool == Tool::ReadDocument && !needs_content => result_with_text_once(answer),
            _ => CallToolResult::structured(answer),
        }))
    }
}

/// Whether the tool failed to do what was asked. A `verify` that finds faults has done its work.
fn is_error(answer: &Value) -> bool {
    let result = answer["result"].as_str().and_then(StepResult::from_name);
    answer["error"].is_string()
        || matches!(result, Some(StepResult::Stale | StepResult::Invalid | StepResult::Refused))
}

fn error_result(mut answer: Value) -> CallToolResult {
    if json_size(&answer) > ERROR_BYTES {
        answer = shortened(&answer, ERROR_BYTES, "Mend what is shown, and try again.");
    }
    CallToolResult::structured_error(answer)
}

/// Agents show their model `structuredContent` alone, or both parts. So the text goes there, and
/// `content` tells the model of any other client how to get it.
fn result_with_text_once(answer: Value) -> CallToolResult {
    let note = format!(
        "Revision {} is in structuredContent. If you are not shown that, call read_document again \
         with `in_content: true`.",
        answer["revision"]
    );
    let mut result = CallToolResult::success(vec![ContentBlock::text(note)]);
    result.structured_content = Some(answer);
    result
}

/// Answers on standard input and output until the client closes them, or until `stop`.
pub async fn serve_stdio(tools: Tools, stop: &Cancel) {
    let serve = async {
        if let Ok(running) = tools.serve(rmcp::transport::stdio()).await {
            let _ = running.waiting().await;
        }
    };
    tokio::select! {
        () = serve => {}
        () = stop.cancelled() => {}
    }
}
