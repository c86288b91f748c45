//! MCP, as a thin skin on the tools.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::catalog::{INSTRUCTIONS, Tool};
use super::tools::Saving;
use super::{CallError, Caller, Rank, Server};
use crate::cancel::Cancel;
use crate::names::Named;
use crate::protocol::Profile;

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
        let client = crate::planner::http::client(&address)
            .map_err(|error| CallError::Failed(error.to_string()))?;
        let tools = Self {
            backend: Backend::There(client, url.trim_end_matches('/').to_owned(), token),
            fixed: Some((document, profile)),
        };
        tools.call(None, Tool::GetSchema, json!({})).await.map(|_| tools)
    }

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
            Ok(result) if status.is_success() => Ok(result),
            Ok(refusal) if refusal["error"].is_string() => {
                Err(CallError::Failed(refusal["error"].as_str().unwrap_or_default().to_owned()))
            }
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
            let hints = ToolAnnotations::new().read_only(tool.only_reads()).open_world(false);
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
        Ok(CallToolResponse::Complete(
            match self.call(caller, tool, request.arguments.unwrap_or_default().into()).await {
                Ok(result) => CallToolResult::structured(result),
                Err(error) => CallToolResult::structured_error(error.to_json()),
            },
        ))
    }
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
