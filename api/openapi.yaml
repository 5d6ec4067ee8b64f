openapi: 3.0.3
info:
  title: Wickgate admin API
  version: "1"
  description: >-
    The API behind the CLI and the console. A request body with an unknown field is refused. A write returns
    once the live gateways and workers serve it. No answer holds a stored secret.
  license: {name: Apache-2.0}
servers:
  - url: /api/v1
security:
  - token: []
  - session: []
paths:
  /apply:
    post:
      operationId: apply
      tags: [bundles]
      summary: Make the server match a bundle
      description: >-
        All or nothing. What changed is reloaded. A secret that is left out or still masked is kept.
      parameters:
        - {name: dry_run, in: query, schema: {type: boolean}, description: "Report the changes and make none."}
        - {name: prune, in: query, schema: {type: boolean}, description: "Delete what the sections present leave out."}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Bundle"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /export:
    get:
      operationId: export
      tags: [bundles]
      summary: Get what is served as a bundle, without secrets
      parameters:
        - {name: connector, in: query, schema: {type: string}, description: "Only this connector and its instances."}
      responses:
        "200":
          description: The bundle.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bundle"}}}
        default: {$ref: "#/components/responses/Failed"}
  /connectors:
    get:
      operationId: listConnectors
      tags: [connectors]
      summary: List connectors by key
      responses:
        "200":
          description: The connectors.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/ConnectorSummary"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createConnector
      tags: [connectors]
      summary: Create and serve a connector
      description: An MCP server is tested first, and refused if that fails.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewConnector"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    get:
      operationId: getConnector
      tags: [connectors]
      summary: Get a connector with its newest definition
      responses:
        "200":
          description: The connector.
          content: {application/json: {schema: {$ref: "#/components/schemas/Connector"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateConnector
      tags: [connectors]
      summary: Save a new version, to be served after a reload
      description: An MCP server is tested first, refused if that fails, and served at once.
      parameters:
        - $ref: "#/components/parameters/SeenVersion"
        - {name: login, in: query, schema: {type: string}, description: "A finished login, whose account goes to the first instance."}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Definition"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteConnector
      tags: [connectors]
      summary: Delete a connector and its instances
      description: >-
        Its tag and its run history stay.
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/reload:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: reloadConnector
      tags: [connectors]
      summary: Serve the newest version
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Reload"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/rollback:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: rollbackConnector
      tags: [connectors]
      summary: Save an earlier version as the newest, and serve it
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Rollback"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/disable:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: disableConnector
      tags: [connectors]
      summary: Stop serving a connector
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/enable:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: enableConnector
      tags: [connectors]
      summary: Serve a disabled connector again
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/versions:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    get:
      operationId: listVersions
      tags: [connectors]
      summary: List versions, newest first
      responses:
        "200":
          description: The versions.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Version"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/versions/{version}:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
      - $ref: "#/components/parameters/VersionPath"
    get:
      operationId: getVersion
      tags: [connectors]
      summary: Get the definition of one version
      responses:
        "200":
          description: The definition.
          content: {application/json: {schema: {$ref: "#/components/schemas/Definition"}}}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/diff:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    get:
      operationId: diffVersions
      tags: [connectors]
      summary: Compare two versions
      parameters:
        - {name: from, in: query, schema: {type: integer, format: int64}, description: "By default the served version."}
        - {name: to, in: query, schema: {type: integer, format: int64}, description: "By default the newest version."}
      responses:
        "200":
          description: The differences.
          content: {application/json: {schema: {$ref: "#/components/schemas/Diff"}}}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/sync:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: syncConnector
      tags: [servers]
      summary: List an MCP server's tools again, and serve them
      responses:
        "200":
          description: The result. A Disconnected server keeps its last good list.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sync"}}}
        default: {$ref: "#/components/responses/Failed"}
  /servers/test:
    post:
      operationId: testServer
      tags: [servers]
      summary: List the tools of an MCP server's registration without saving it
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ServerDraft"}}}
      responses:
        "200":
          description: The result, which may be a failure.
          content: {application/json: {schema: {$ref: "#/components/schemas/ServerTest"}}}
        default: {$ref: "#/components/responses/Failed"}
  /logins:
    post:
      operationId: startLogin
      tags: [servers]
      summary: Begin to connect an OAuth account
      description: >-
        Open the answer's url in a popup, and get the login until it is no longer pending. With client
        credentials it is done at once.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewLogin"}}}
      responses:
        "200":
          description: The login.
          content: {application/json: {schema: {$ref: "#/components/schemas/Login"}}}
        default: {$ref: "#/components/responses/Failed"}
  /logins/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    get:
      operationId: getLogin
      tags: [servers]
      summary: Get a login that the caller began
      responses:
        "200":
          description: The login.
          content: {application/json: {schema: {$ref: "#/components/schemas/Login"}}}
        default: {$ref: "#/components/responses/Failed"}
  /instances/{id}/account:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    delete:
      operationId: disconnectAccount
      tags: [servers]
      summary: Forget an instance's OAuth account
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /keys/signing/rotate:
    post:
      operationId: rotateSigningKey
      tags: [system]
      summary: Sign X-Wick-User with the next key
      parameters:
        - {name: revoke, in: query, schema: {type: boolean}, description: "Withdraw every published key at once, as after a leak."}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/import:
    post:
      operationId: importDraft
      tags: [imports]
      summary: Turn a paste, a file or a URL into a draft, and save nothing
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ImportSource"}}}
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportedDraft"}}}
        default: {$ref: "#/components/responses/Failed"}
  /connectors/{key}/import:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    post:
      operationId: importConnector
      tags: [imports]
      summary: Merge a draft into a connector, keeping the admins' edits, and serve the result
      description: What changed in the source since the last import is taken. A connector that does not exist is created.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Import"}}}
      responses:
        "200":
          description: What changed, or would change.
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportOutcome"}}}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/extract:
    post:
      operationId: extractDraft
      tags: [imports]
      summary: Have the configured model turn a paste into a draft, and save nothing
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Paste"}}}
      responses:
        "200":
          description: The draft.
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportedDraft"}}}
        default: {$ref: "#/components/responses/Failed"}
    get:
      operationId: getPasteModel
      tags: [imports]
      summary: Say which model reads pastes
      responses:
        "200":
          description: The model.
          content: {application/json: {schema: {$ref: "#/components/schemas/PasteModel"}}}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/edit:
    post:
      operationId: editDraft
      tags: [connectors]
      summary: Make an edit that reaches across a definition, and save nothing
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DraftEdit"}}}
      responses:
        "200":
          description: The edited definition.
          content: {application/json: {schema: {$ref: "#/components/schemas/Definition"}}}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/preview:
    post:
      operationId: previewDraft
      tags: [connectors]
      summary: Check one operation, and show its request without sending it
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DraftPreview"}}}
      responses:
        "200":
          description: The problems, and the request if it can be built.
          content: {application/json: {schema: {$ref: "#/components/schemas/Preview"}}}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/validate:
    post:
      operationId: validateDraft
      tags: [connectors]
      summary: Check a definition without saving it
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Definition"}}}
      responses:
        "200":
          description: The problems, if any.
          content: {application/json: {schema: {$ref: "#/components/schemas/Validation"}}}
        default: {$ref: "#/components/responses/Failed"}
  /drafts/test:
    post:
      operationId: testDraft
      tags: [calls]
      summary: Run an operation of an unsaved definition or instance
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/DraftTest"}}}
      responses:
        "200":
          description: The result, which may be a failure.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallResult"}}}
        default: {$ref: "#/components/responses/Failed"}
  /calls:
    post:
      operationId: callOperation
      tags: [calls]
      summary: Run a saved operation as the caller
      description: >-
        The verdict and the audit record are those of an MCP call.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Call"}}}
      responses:
        "200":
          description: The result, which may be a failure or a refusal.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallResult"}}}
        default: {$ref: "#/components/responses/Failed"}
  /instances:
    get:
      operationId: listInstances
      tags: [instances]
      summary: List instances by id
      parameters:
        - {name: connector, in: query, schema: {type: string}}
      responses:
        "200":
          description: The instances.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Instance"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createInstance
      tags: [instances]
      summary: Create an instance
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InstanceSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /instances/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    get:
      operationId: getInstance
      tags: [instances]
      summary: Get an instance
      responses:
        "200":
          description: The instance.
          content: {application/json: {schema: {$ref: "#/components/schemas/Instance"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateInstance
      tags: [instances]
      summary: Replace an instance
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/InstanceSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteInstance
      tags: [instances]
      summary: Delete an instance
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /instances/{id}/duplicate:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: duplicateInstance
      tags: [instances]
      summary: Copy an instance without its secrets
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Duplicate"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /instances/{id}/check:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: checkInstance
      tags: [calls]
      summary: Run the connector's health operation
      responses:
        "200":
          description: The result. It is an error if the answer lacks health_expect.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallResult"}}}
        default: {$ref: "#/components/responses/Failed"}
  /users:
    get:
      operationId: listUsers
      tags: [users]
      summary: List users by email
      parameters:
        - {name: q, in: query, schema: {type: string}, description: "Part of the email or name."}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/UserStatus"}}
        - {name: group, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/UserPage"}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createUser
      tags: [users]
      summary: Create a user
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/UserSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /users/{user}:
    parameters:
      - $ref: "#/components/parameters/UserPath"
    get:
      operationId: getUser
      tags: [users]
      summary: Get a user
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateUser
      tags: [users]
      summary: Replace a user
      description: >-
        The email can't change.
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/UserSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteUser
      tags: [users]
      summary: Delete a user and their tokens
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /users/{user}/approve:
    parameters:
      - $ref: "#/components/parameters/UserPath"
    post:
      operationId: approveUser
      tags: [users]
      summary: Approve a user who is waiting
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /users/{user}/tools:
    parameters:
      - $ref: "#/components/parameters/UserPath"
    get:
      operationId: listUserTools
      tags: [access]
      summary: List tools as a user sees them
      parameters:
        - $ref: "#/components/parameters/ToolsOf"
      responses:
        "200":
          description: The tools, by instance.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/InstanceTools"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /users/{user}/verdict:
    parameters:
      - $ref: "#/components/parameters/UserPath"
    get:
      operationId: explainAccess
      tags: [access]
      summary: Say why a user can or can't call a tool
      parameters:
        - {name: instance, in: query, required: true, schema: {type: string}}
        - {name: operation, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The verdict.
          content: {application/json: {schema: {$ref: "#/components/schemas/Verdict"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me:
    get:
      operationId: getMe
      tags: [me]
      summary: Get the caller
      responses:
        "200":
          description: The caller.
          content: {application/json: {schema: {$ref: "#/components/schemas/Me"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/tools:
    get:
      operationId: listMyTools
      tags: [me]
      summary: List the caller's tools
      parameters:
        - $ref: "#/components/parameters/ToolsOf"
      responses:
        "200":
          description: The tools, by instance.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/InstanceTools"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/workspace:
    get:
      operationId: getWorkspace
      tags: [me]
      summary: Get one of the caller's session workspaces
      description: >-
        Reading a session does not keep it alive.
      parameters:
        - {name: session, in: query, schema: {type: string}, description: "By default the one last used, or else a new one."}
      responses:
        "200":
          description: The workspace.
          content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: useWorkspace
      tags: [me]
      summary: Run an action of wick_session_workspace as the caller
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WorkspaceAction"}}}
      responses:
        "200":
          description: The tool's result.
          content: {application/json: {schema: {$ref: "#/components/schemas/RawJSON"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/credentials:
    get:
      operationId: listCredentials
      tags: [me]
      summary: List the caller's instances that take a key or an account of their own
      responses:
        "200":
          description: The instances, by id.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Credential"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/credentials/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    put:
      operationId: putCredential
      tags: [me]
      summary: Replace the caller's own keys for an instance
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OwnKeys"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteCredential
      tags: [me]
      summary: Forget the caller's own keys or account
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /me/credentials/{id}/login:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: startOwnLogin
      tags: [me]
      summary: Begin to connect the caller's own OAuth account
      description: The answer's url works only in a browser that is signed in as the caller.
      responses:
        "200":
          description: The login.
          content: {application/json: {schema: {$ref: "#/components/schemas/Login"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/encrypt:
    post:
      operationId: encrypt
      tags: [me]
      summary: Make a wick_enc_ token that only the caller can redeem
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Plaintext"}}}
      responses:
        "200":
          description: The token.
          content: {application/json: {schema: {$ref: "#/components/schemas/Encrypted"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/decrypt:
    post:
      operationId: decrypt
      tags: [me]
      summary: Open one of the caller's own wick_enc_ tokens
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Encrypted"}}}
      responses:
        "200":
          description: The value.
          content: {application/json: {schema: {$ref: "#/components/schemas/Plaintext"}}}
        default: {$ref: "#/components/responses/Failed"}
  /toolsets:
    get:
      operationId: listToolsets
      tags: [toolsets]
      summary: List toolsets by key
      responses:
        "200":
          description: The toolsets.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Toolset"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createToolset
      tags: [toolsets]
      summary: Create a toolset
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ToolsetSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /toolsets/{key}:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    get:
      operationId: getToolset
      tags: [toolsets]
      summary: Get a toolset
      responses:
        "200":
          description: The toolset.
          content: {application/json: {schema: {$ref: "#/components/schemas/Toolset"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateToolset
      tags: [toolsets]
      summary: Replace a toolset
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ToolsetSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteToolset
      tags: [toolsets]
      summary: Delete a toolset
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /searches:
    get:
      operationId: listMisses
      tags: [searches]
      summary: List the searches that found nothing, or whose best hit was passed over
      responses:
        "200":
          description: At most 500, the commonest first.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Miss"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /searches/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    delete:
      operationId: dismissMiss
      tags: [searches]
      summary: Forget a search, and those with the same words
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /searches/{id}/phrase:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: learnMiss
      tags: [searches]
      summary: Add a search's words to a tool's phrases, and serve the new version
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PhraseTarget"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /groups:
    get:
      operationId: listGroups
      tags: [groups]
      summary: List groups by name
      responses:
        "200":
          description: The groups.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Group"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createGroup
      tags: [groups]
      summary: Create a group
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/GroupSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /groups/{name}:
    parameters:
      - $ref: "#/components/parameters/NamePath"
    get:
      operationId: getGroup
      tags: [groups]
      summary: Get a group
      responses:
        "200":
          description: The group.
          content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateGroup
      tags: [groups]
      summary: Replace a group's tags
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/GroupSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteGroup
      tags: [groups]
      summary: Delete a group; its members lose its tags
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /tags:
    get:
      operationId: listTags
      tags: [tags]
      summary: List tags by name
      responses:
        "200":
          description: The tags.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Tag"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createTag
      tags: [tags]
      summary: Create a tag
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TagSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /tags/{name}:
    parameters:
      - $ref: "#/components/parameters/NamePath"
    get:
      operationId: getTag
      tags: [tags]
      summary: Get a tag and what carries it
      responses:
        "200":
          description: The tag.
          content: {application/json: {schema: {$ref: "#/components/schemas/TagDetail"}}}
        default: {$ref: "#/components/responses/Failed"}
    put:
      operationId: updateTag
      tags: [tags]
      summary: Replace a tag's kind and description
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TagSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteTag
      tags: [tags]
      summary: Delete a tag that nothing carries
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /tags/{name}/grant:
    parameters:
      - $ref: "#/components/parameters/NamePath"
    post:
      operationId: grantTag
      tags: [tags]
      summary: Give a tag to users and groups
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Holders"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /tags/{name}/revoke:
    parameters:
      - $ref: "#/components/parameters/NamePath"
    post:
      operationId: revokeTag
      tags: [tags]
      summary: Take a tag from users and groups
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Holders"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /session:
    get:
      operationId: getSignInOptions
      tags: [sign-in]
      summary: List the ways to sign in
      security: []
      responses:
        "200":
          description: The identity providers.
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInOptions"}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createSession
      tags: [sign-in]
      summary: Sign in with a password
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Credentials"}}}
      responses:
        "204": {description: The session is in a cookie.}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteSession
      tags: [sign-in]
      summary: Sign out
      security: []
      responses:
        "204": {description: The session has ended.}
        default: {$ref: "#/components/responses/Failed"}
  /session/link:
    post:
      operationId: useSignInLink
      tags: [sign-in]
      summary: Sign in with a one-time link
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LinkUse"}}}
      responses:
        "204": {description: The session is in a cookie.}
        default: {$ref: "#/components/responses/Failed"}
  /session/link/check:
    post:
      operationId: checkSignInLink
      tags: [sign-in]
      summary: Say whom a link is for, without spending it
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LinkUse"}}}
      responses:
        "200":
          description: The link is good.
          content: {application/json: {schema: {$ref: "#/components/schemas/Invitation"}}}
        default: {$ref: "#/components/responses/Failed"}
  /me/password:
    put:
      operationId: changePassword
      tags: [sign-in]
      summary: Change the password, and end every other session
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PasswordChange"}}}
      responses:
        "204": {description: A new session is in a cookie.}
        default: {$ref: "#/components/responses/Failed"}
  /users/{user}/link:
    parameters:
      - $ref: "#/components/parameters/UserPath"
    post:
      operationId: createSignInLink
      tags: [sign-in]
      summary: Make a link that signs a user in once
      responses:
        "200":
          description: The link. Any earlier one is void.
          content: {application/json: {schema: {$ref: "#/components/schemas/SignInLink"}}}
        default: {$ref: "#/components/responses/Failed"}
  /providers:
    get:
      operationId: listProviders
      tags: [sign-in]
      summary: List identity providers by key
      responses:
        "200":
          description: The providers.
          content: {application/json: {schema: {$ref: "#/components/schemas/ProviderList"}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createProvider
      tags: [sign-in]
      summary: Add an identity provider
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProviderSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /providers/{key}:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    put:
      operationId: updateProvider
      tags: [sign-in]
      summary: Replace an identity provider
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProviderSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteProvider
      tags: [sign-in]
      summary: Delete an identity provider, whose users lose their access
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /connections:
    get:
      operationId: listConnections
      tags: [tokens]
      summary: List the clients that a user has connected, newest first
      parameters:
        - {name: user, in: query, schema: {type: string}, description: "An id or email; by default the caller. Only an admin may name another."}
      responses:
        "200":
          description: The connections. Revoke one as a token, by its id.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Connection"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /consent:
    get:
      operationId: getConsentRequest
      tags: [tokens]
      summary: Say what a client asks of the caller
      parameters:
        - {name: request, in: query, required: true, schema: {type: string}, description: "The query that the client sent to /oauth/authorize."}
      responses:
        "200":
          description: The request.
          content: {application/json: {schema: {$ref: "#/components/schemas/ConsentRequest"}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: answerConsent
      tags: [tokens]
      summary: Let a client in, or turn it away
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Consent"}}}
      responses:
        "200":
          description: Where the browser takes the answer.
          content: {application/json: {schema: {$ref: "#/components/schemas/Redirect"}}}
        default: {$ref: "#/components/responses/Failed"}
  /tokens:
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List tokens, newest first
      parameters:
        - {name: user, in: query, schema: {type: string}, description: "An id or email; by default the caller. Only an admin may name another."}
        - {name: all, in: query, schema: {type: boolean}, description: "The tokens of every user. Admins only."}
      responses:
        "200":
          description: The tokens, revoked and expired ones included.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createToken
      tags: [tokens]
      summary: Make a token
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewToken"}}}
      responses:
        "200":
          description: The token. Its secret is never shown again.
          content: {application/json: {schema: {$ref: "#/components/schemas/IssuedToken"}}}
        default: {$ref: "#/components/responses/Failed"}
  /tokens/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token
      description: >-
        Only an admin may revoke another user's.
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /runs:
    get:
      operationId: listRuns
      tags: [runs]
      summary: List runs, newest first
      parameters:
        - $ref: "#/components/parameters/RunInstance"
        - $ref: "#/components/parameters/RunConnector"
        - $ref: "#/components/parameters/RunOperation"
        - $ref: "#/components/parameters/RunUser"
        - $ref: "#/components/parameters/RunStatusFilter"
        - $ref: "#/components/parameters/RunSourceFilter"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Until"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunPage"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/count:
    get:
      operationId: countRuns
      tags: [runs]
      summary: Count runs
      parameters:
        - $ref: "#/components/parameters/RunInstance"
        - $ref: "#/components/parameters/RunConnector"
        - $ref: "#/components/parameters/RunOperation"
        - $ref: "#/components/parameters/RunUser"
        - $ref: "#/components/parameters/RunStatusFilter"
        - $ref: "#/components/parameters/RunSourceFilter"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Until"
      responses:
        "200":
          description: The count.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunCount"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/export:
    get:
      operationId: exportRuns
      tags: [runs]
      summary: Download runs, newest first
      parameters:
        - {name: format, in: query, required: true, schema: {$ref: "#/components/schemas/ExportFormat"}}
        - $ref: "#/components/parameters/RunInstance"
        - $ref: "#/components/parameters/RunConnector"
        - $ref: "#/components/parameters/RunOperation"
        - $ref: "#/components/parameters/RunUser"
        - $ref: "#/components/parameters/RunStatusFilter"
        - $ref: "#/components/parameters/RunSourceFilter"
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Until"
      responses:
        "200":
          description: One run a line.
          content:
            text/csv: {schema: {type: string}}
            application/x-ndjson: {schema: {type: string}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/tail:
    get:
      operationId: tailRuns
      tags: [runs]
      summary: Poll for runs that are new or have a new status
      description: >-
        Without a cursor, the answer has no runs and the cursor of the present. Take that first, then list.
      parameters:
        - $ref: "#/components/parameters/RunInstance"
        - $ref: "#/components/parameters/RunConnector"
        - $ref: "#/components/parameters/RunOperation"
        - $ref: "#/components/parameters/RunUser"
        - $ref: "#/components/parameters/RunStatusFilter"
        - $ref: "#/components/parameters/RunSourceFilter"
        - {name: cursor, in: query, schema: {type: string}, description: The cursor of the answer before.}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: What was recorded since the cursor.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunTail"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/verify:
    get:
      operationId: verifyTrail
      tags: [runs]
      summary: Check every run and admin change against the signed chains
      description: It reads the whole trail, so its time grows with that.
      parameters:
        - {name: checkpoint, in: query, schema: {type: string}, description: "An earlier checkpoint, to find a cut tail."}
      responses:
        "200":
          description: What was found, if anything.
          content: {application/json: {schema: {$ref: "#/components/schemas/TrailReport"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/head:
    get:
      operationId: getTrailHead
      tags: [runs]
      summary: Get the trail's checkpoint, and the state of its streams to a SIEM
      responses:
        "200":
          description: The head.
          content: {application/json: {schema: {$ref: "#/components/schemas/TrailHead"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/stats:
    get:
      operationId: getRunStats
      tags: [runs]
      summary: Get calls, errors and latency over time
      parameters:
        - {name: period, in: query, schema: {type: string, default: 24h}, description: "1h, 24h, 7d or 30d, up to now."}
        - $ref: "#/components/parameters/RunInstance"
      responses:
        "200":
          description: The figures of finished runs.
          content: {application/json: {schema: {$ref: "#/components/schemas/RunStats"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/{id}:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    get:
      operationId: getRun
      tags: [runs]
      summary: Get a run
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Failed"}
  /runs/{id}/retry:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: retryRun
      tags: [runs]
      summary: Run the same arguments again, as the caller
      responses:
        "200":
          description: The result of the new run.
          content: {application/json: {schema: {$ref: "#/components/schemas/CallResult"}}}
        default: {$ref: "#/components/responses/Failed"}
  /approvals:
    get:
      operationId: listApprovals
      tags: [approvals]
      summary: List the calls and tools that wait for a person, oldest first
      responses:
        "200":
          description: What the caller may decide on, and their own calls.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /approvals/{id}/approve:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: approve
      tags: [approvals]
      summary: Let a call run once, or serve a tool as it now is
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /approvals/{id}/deny:
    parameters:
      - $ref: "#/components/parameters/IDPath"
    post:
      operationId: deny
      tags: [approvals]
      summary: Refuse a call, or keep a tool withheld
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Denial"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /webhooks:
    get:
      operationId: listWebhooks
      tags: [approvals]
      summary: List the webhooks that announce approvals
      responses:
        "200":
          description: The webhooks, by key.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Webhook"}}}}
        default: {$ref: "#/components/responses/Failed"}
    post:
      operationId: createWebhook
      tags: [approvals]
      summary: Add a webhook
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /webhooks/{key}:
    parameters:
      - $ref: "#/components/parameters/KeyPath"
    put:
      operationId: updateWebhook
      tags: [approvals]
      summary: Replace a webhook
      parameters:
        - $ref: "#/components/parameters/SeenRevision"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookSpec"}}}
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
    delete:
      operationId: deleteWebhook
      tags: [approvals]
      summary: Delete a webhook
      responses:
        "200": {$ref: "#/components/responses/Changed"}
        default: {$ref: "#/components/responses/Failed"}
  /changes:
    get:
      operationId: listChanges
      tags: [system]
      summary: List admin changes, newest first
      parameters:
        - {name: actor, in: query, schema: {type: string}, description: "An email."}
        - {name: kind, in: query, schema: {$ref: "#/components/schemas/Kind"}}
        - {name: id, in: query, schema: {type: string}, description: "The key, id, email or name of what changed."}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangePage"}}}
        default: {$ref: "#/components/responses/Failed"}
  /replicas:
    get:
      operationId: listReplicas
      tags: [system]
      summary: List live gateways and workers with the revision each serves
      responses:
        "200":
          description: The replicas.
          content: {application/json: {schema: {$ref: "#/components/schemas/Fleet"}}}
        default: {$ref: "#/components/responses/Failed"}
  /checks:
    get:
      operationId: listChecks
      tags: [system]
      summary: Check the deployment from the inside, as `wickgate doctor` does
      responses:
        "200":
          description: One or more checks for each part.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Check"}}}}
        default: {$ref: "#/components/responses/Failed"}
  /keys/rotate:
    post:
      operationId: rotateKeys
      tags: [system]
      summary: Seal every secret under a new data key and the newest master key
      description: >-
        Refused while a live worker lacks that master key.
      responses:
        "200":
          description: The rotation.
          content: {application/json: {schema: {$ref: "#/components/schemas/Rotation"}}}
        default: {$ref: "#/components/responses/Failed"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: wickgate_session, description: "Over HTTPS, the name starts with __Host-."}
  parameters:
    KeyPath: {name: key, in: path, required: true, schema: {type: string}}
    IDPath: {name: id, in: path, required: true, schema: {type: string}}
    NamePath: {name: name, in: path, required: true, schema: {type: string}}
    UserPath: {name: user, in: path, required: true, schema: {type: string}, description: An id or an email.}
    VersionPath: {name: version, in: path, required: true, schema: {type: integer, format: int64}}
    SeenVersion:
      name: version
      in: query
      required: true
      schema: {type: integer, format: int64}
      description: The newest version that the caller has seen. If there is a newer one, the answer is 409.
    SeenRevision:
      name: revision
      in: query
      required: true
      schema: {type: integer, format: int64}
      description: The revision that the caller read. If the entry has changed since, the answer is 409.
    Cursor: {name: cursor, in: query, schema: {type: string}, description: The next_cursor of the page before.}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
    ToolsOf: {name: instance, in: query, schema: {type: string}, description: "Only this instance, with input schemas."}
    RunInstance: {name: instance, in: query, schema: {type: string}}
    RunConnector: {name: connector, in: query, schema: {type: string}}
    RunOperation: {name: operation, in: query, schema: {type: string}}
    RunUser: {name: user, in: query, schema: {type: string}, description: An id or an email.}
    RunStatusFilter: {name: status, in: query, schema: {$ref: "#/components/schemas/RunStatus"}}
    RunSourceFilter: {name: source, in: query, schema: {type: string}, description: "mcp, test or retry."}
    Since: {name: since, in: query, schema: {type: string, format: date-time}, description: Started at or after.}
    Until: {name: until, in: query, schema: {type: string, format: date-time}, description: Started before.}
  responses:
    Changed:
      description: What changed.
      content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}
    Failed:
      description: The request failed, and changed nothing.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    RawJSON:
      description: Any JSON value. Its numbers keep their digits.
      x-go-type: jsontext.Value
      x-go-type-import: {path: github.com/go-json-experiment/json/jsontext}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {$ref: "#/components/schemas/ErrorCode"}
        message: {type: string, description: The cause and the fix.}
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    ErrorCode:
      type: string
      enum: [invalid, unauthenticated, forbidden, not_found, conflict, too_large, throttled, unavailable, internal]
    Problem:
      type: object
      required: [path, message]
      properties:
        path:
          type: string
          description: Where in the request body, such as connectors[0].ops[1].key. It may be empty.
        message: {type: string}
    Outcome:
      type: object
      required: [revision, changes, warnings, lagging]
      properties:
        revision:
          type: integer
          format: int64
          description: The catalog's revision afterwards, and that of each entry changed.
        changes:
          type: array
          items: {$ref: "#/components/schemas/Change"}
          description: Empty if everything was already so.
        warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        lagging:
          type: array
          items: {type: string}
          description: The ids of live replicas that did not acknowledge the change in time.
        dry_run: {type: boolean}
    Kind:
      type: string
      enum: [connector, instance, toolset, user, group, tag, token, provider, keyring, approval, webhook]
    Action:
      type: string
      enum: [created, updated, deleted, reloaded, disabled, enabled, revoked, rotated, withheld, approved, denied]
    Change:
      type: object
      required: [kind, id, action]
      properties:
        kind: {$ref: "#/components/schemas/Kind"}
        id: {type: string, description: "The key, id, email or name."}
        action: {$ref: "#/components/schemas/Action"}
        details:
          type: array
          items: {type: string}
          description: What differs, in words. Config values are named and never shown.
    ApprovalKind:
      type: string
      enum: [call, tool]
    Approval:
      type: object
      required: [id, kind, connector, operation, requested_at, decidable]
      properties:
        id: {type: string}
        kind: {$ref: "#/components/schemas/ApprovalKind"}
        connector: {type: string}
        operation: {type: string}
        requested_at: {type: string, format: date-time}
        decidable: {type: boolean, description: False for the caller's own call.}
        instance: {type: string}
        user: {type: string, description: The email of who made the call.}
        arguments: {$ref: "#/components/schemas/RawJSON"}
        session_origins: {type: array, items: {type: string}, description: Where a session's copy of the instance would send it.}
        run_id: {type: string}
        expires_at: {type: string, format: date-time}
        ran_at: {type: string, format: date-time, description: When the same call ran under an earlier approval.}
        new: {type: boolean, description: The tool was never served.}
        differences: {type: array, items: {$ref: "#/components/schemas/Difference"}}
    Denial:
      type: object
      properties:
        reason: {type: string, description: What the caller is told.}
    WebhookSpec:
      x-go-type: bundle.Webhook
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [key, url]
      properties:
        key: {type: string}
        url: {type: string}
        secret: {type: string, description: "Signs the requests. Left out or still masked, the stored one is kept."}
    Webhook:
      type: object
      required: [spec, revision]
      properties:
        spec: {$ref: "#/components/schemas/WebhookSpec"}
        revision: {type: integer, format: int64}
        problem: {type: string, description: Why the last delivery failed.}
    ChangeRecord:
      type: object
      required: [revision, at, actor, change]
      properties:
        revision: {type: integer, format: int64}
        at: {type: string, format: date-time}
        actor: {type: string, description: "The email of who made the change, or system."}
        ip_address: {type: string}
        change: {$ref: "#/components/schemas/Change"}
    ChangePage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/ChangeRecord"}}
        next_cursor: {type: string, description: Absent on the last page.}
    Bundle:
      description: The wanted state of a server. Pruning leaves an absent section alone.
      x-go-type: bundle.Bundle
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      properties:
        connectors: {type: array, items: {$ref: "#/components/schemas/ConnectorSpec"}}
        instances: {type: array, items: {$ref: "#/components/schemas/InstanceSpec"}}
        toolsets: {type: array, items: {$ref: "#/components/schemas/ToolsetSpec"}}
        users: {type: array, items: {$ref: "#/components/schemas/BundleUser"}}
        groups: {type: array, items: {$ref: "#/components/schemas/GroupSpec"}}
        tags: {type: array, items: {$ref: "#/components/schemas/TagSpec"}}
        providers: {type: array, items: {$ref: "#/components/schemas/ProviderSpec"}}
        webhooks: {type: array, items: {$ref: "#/components/schemas/WebhookSpec"}}
    ConnectorSpec:
      x-go-type: bundle.Connector
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      allOf:
        - $ref: "#/components/schemas/Definition"
        - {type: object, properties: {disabled: {type: boolean}}}
    Definition:
      x-go-type: definition.Definition
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [key, name]
      properties:
        key: {type: string, description: Fixed for life.}
        name: {type: string}
        description: {type: string}
        icon: {type: string}
        source: {$ref: "#/components/schemas/Source"}
        category: {type: string}
        single: {type: boolean, description: Allows at most one instance.}
        allow_session_config: {type: boolean}
        health_op: {type: string, description: The operation that checks an instance.}
        health_expect: {type: string, description: Text that the answer of health_op must contain.}
        configs: {type: array, items: {$ref: "#/components/schemas/Field"}}
        ops: {type: array, items: {$ref: "#/components/schemas/Operation"}}
        defs:
          type: object
          additionalProperties: {$ref: "#/components/schemas/RawJSON"}
          description: The schemas that inputs refer to.
        auth: {$ref: "#/components/schemas/Auth"}
        mcp: {$ref: "#/components/schemas/MCPServer"}
    Source:
      x-go-type: definition.Source
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: string
      enum: [manual, curl, ai, openapi, postman, har, mcp, go]
    Operation:
      x-go-type: definition.Operation
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [key, name, description]
      properties:
        key: {type: string}
        name: {type: string}
        description: {type: string}
        category: {type: string}
        destructive: {type: boolean, description: Off in an instance until an admin turns it on.}
        read_only: {type: boolean, description: "Safe to repeat, whatever the method."}
        phrases:
          type: array
          items: {type: string}
          description: Requests in users' words, which search matches too.
        inputs: {type: array, items: {$ref: "#/components/schemas/Field"}}
        request: {$ref: "#/components/schemas/Recipe"}
        select: {type: string, description: A JMESPath expression that trims a JSON answer.}
        paginate: {$ref: "#/components/schemas/Pagination"}
        retry: {$ref: "#/components/schemas/Retry"}
        mcp_source:
          type: object
          description: The upstream tool, in an MCP server's operations. A save ignores these.
          required: [tool_name]
          properties:
            tool_name: {type: string}
            tool: {$ref: "#/components/schemas/RawJSON"}
    Pagination:
      description: Makes a read follow pages, and return their items as one array.
      x-go-type: definition.Pagination
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [style]
      properties:
        style: {type: string, enum: [link, cursor, page]}
        items: {type: string, description: The JMESPath of a page's array. Empty means that the page is the array.}
        next: {type: string, description: "The JMESPath of the next cursor, of the next URL in place of the Link header, or of whether a page follows."}
        input: {type: string, description: The key of the input that takes the cursor or the page number.}
        max_pages: {type: integer, minimum: 1, maximum: 100, description: 5 if left out.}
    Retry:
      description: Makes a read try again after a failure that may pass.
      x-go-type: definition.Retry
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      properties:
        attempts: {type: integer, minimum: 1, maximum: 5, description: Counts the first one too. 3 if left out.}
    Field:
      description: A config of a connector, or an input of an operation.
      x-go-type: definition.Field
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [key]
      properties:
        key: {type: string}
        label: {type: string}
        widget: {$ref: "#/components/schemas/Widget"}
        options: {type: string, description: "A dropdown's choices, separated by |."}
        secret: {type: boolean}
        required: {type: boolean}
        default: {type: string, description: "The value itself for a string, and JSON text for any other type."}
        desc: {type: string}
        hidden: {type: boolean}
        example: {$ref: "#/components/schemas/RawJSON"}
        schema: {$ref: "#/components/schemas/RawJSON"}
        style: {$ref: "#/components/schemas/Style"}
        explode: {type: boolean}
    Widget:
      x-go-type: definition.Widget
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: string
      enum: [text, textarea, dropdown, number, checkbox, bool, boolean, secret, email, url, date, datetime, color, kvlist, picker, html]
    Style:
      x-go-type: recipe.Style
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/recipe}
      type: string
      enum: [form, simple, label, matrix, spaceDelimited, pipeDelimited, tabDelimited, deepObject, json, binary]
    Recipe:
      x-go-type: recipe.Request
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/recipe}
      type: object
      required: [method, url_template]
      properties:
        method: {type: string}
        url_template: {type: string}
        headers: {type: object, additionalProperties: {type: string}}
        body_template: {type: string}
        content_type: {type: string}
        parts:
          type: array
          items: {$ref: "#/components/schemas/Part"}
          description: Makes the body multipart/form-data.
    Part:
      x-go-type: recipe.Part
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/recipe}
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: string}
        filename: {type: string}
        content_type: {type: string}
        base64: {type: boolean}
    ConnectorSummary:
      type: object
      required: [key, name, description, icon, category, source, single, disabled, version, served_version, needs_reload, operations, instances, updated_at]
      properties:
        key: {type: string}
        name: {type: string}
        description: {type: string}
        icon: {type: string}
        category: {type: string}
        source: {$ref: "#/components/schemas/Source"}
        single: {type: boolean}
        disabled: {type: boolean}
        version: {type: integer, format: int64, description: The newest version.}
        served_version: {type: integer, format: int64}
        needs_reload: {type: boolean}
        operations: {type: integer, description: How many the newest version has.}
        instances: {type: integer}
        server: {$ref: "#/components/schemas/ServerStatus"}
        updated_at: {type: string, format: date-time}
    Connector:
      type: object
      required: [summary, definition]
      properties:
        summary: {$ref: "#/components/schemas/ConnectorSummary"}
        definition: {$ref: "#/components/schemas/Definition"}
    NewConnector:
      type: object
      required: [definition]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        instances:
          type: array
          items: {$ref: "#/components/schemas/InstanceSpec"}
          description: Created in the same step.
        imported:
          description: The draft before any edit or removal. It lets a later import tell edits from changes in the source.
          allOf: [{$ref: "#/components/schemas/Definition"}]
        login:
          type: string
          description: A finished login. Its account goes to the first instance, which is made if none is given.
    Version:
      type: object
      required: [version, served, created_at, created_by]
      properties:
        version: {type: integer, format: int64}
        served: {type: boolean}
        created_at: {type: string, format: date-time}
        created_by: {type: string}
    Secrets:
      description: >-
        Secrets by instance id and config key. They must be entered again when the version to be served sends
        them to a new origin.
      type: object
      additionalProperties: {type: object, additionalProperties: {type: string}}
    Reload:
      type: object
      required: [version]
      properties:
        version: {type: integer, format: int64, description: The newest version that the caller has seen.}
        secrets: {$ref: "#/components/schemas/Secrets"}
    Rollback:
      type: object
      required: [version, to]
      properties:
        version: {type: integer, format: int64, description: The newest version that the caller has seen.}
        to: {type: integer, format: int64, description: The version to go back to.}
        secrets: {$ref: "#/components/schemas/Secrets"}
    Diff:
      type: object
      required: [from, to, differences]
      properties:
        from: {type: integer, format: int64}
        to: {type: integer, format: int64}
        differences: {type: array, items: {$ref: "#/components/schemas/Difference"}}
    Difference:
      description: An added value has no before, and a removed one no after.
      type: object
      required: [path]
      properties:
        path: {type: string, description: Such as ops.get_item.request.method.}
        before: {$ref: "#/components/schemas/RawJSON"}
        after: {$ref: "#/components/schemas/RawJSON"}
    ImportSource:
      description: Give one of text, data and url.
      type: object
      required: [format, key]
      properties:
        format: {$ref: "#/components/schemas/ImportFormat"}
        key: {type: string, description: The connector's key.}
        text: {type: string, description: A paste.}
        data: {type: string, format: byte, description: "A file's bytes, gzipped or not."}
        url: {type: string, description: Where to fetch the file. Not for curl.}
        fetch_refs: {type: boolean, description: Also fetch the URLs that an OpenAPI description refers to.}
        auth: {type: string, description: "The OpenAPI security scheme to prefer, or token for a pasted token in place of OAuth."}
        tags: {type: array, items: {type: string}, description: Only operations with one of these tags.}
        paths: {type: array, items: {type: string}, description: Only operations at or under one of these paths.}
        methods: {type: array, items: {type: string}, description: Only operations with one of these methods.}
    ImportFormat:
      type: string
      enum: [curl, openapi, postman, har, wick]
    ImportedDraft:
      type: object
      required: [definition, operations, values, skipped, notes]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        operations:
          type: array
          items: {$ref: "#/components/schemas/ImportedOperation"}
          description: One row to pick from for each of the definition's ops, in their order.
        values:
          type: object
          additionalProperties: {type: string}
          description: The config values found in the source, its credentials included, for the first instance.
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedOperation"}}
        notes: {type: array, items: {type: string}}
    ImportedOperation:
      type: object
      required: [key, name, method, path, category, destructive]
      properties:
        key: {type: string}
        name: {type: string}
        method: {type: string}
        path: {type: string, description: "Such as /pets/{pet_id}."}
        category: {type: string}
        destructive: {type: boolean}
    SkippedOperation:
      type: object
      required: [operation, reason]
      properties:
        operation: {type: string}
        reason: {type: string}
        key: {type: string, description: "The key that it would have had, if that is known."}
    Import:
      type: object
      required: [definition]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        partial: {type: boolean, description: "The draft is a part of the source, so nothing that it lacks is removed."}
        skipped:
          type: array
          items: {$ref: "#/components/schemas/SkippedOperation"}
          description: What the source has and could not be imported. Those operations stay as they are.
        replace: {type: boolean, description: "Take the draft as it is, and drop the edits."}
        dry_run: {type: boolean}
        version: {type: integer, format: int64, description: "If given, the newest version must still be this one."}
        values:
          type: object
          additionalProperties: {type: string}
          description: >-
            Config values from the source, for the instance whose id is the key. They fill what it lacks, or with
            replace overwrite. That instance is created if the connector has none.
        config:
          type: object
          additionalProperties: {type: string}
          description: Config values that are set on that instance in any case.
        secrets: {$ref: "#/components/schemas/Secrets"}
    ImportOutcome:
      type: object
      required: [outcome, version, differences, conflicts]
      properties:
        outcome: {$ref: "#/components/schemas/Outcome"}
        version: {type: integer, format: int64, description: "The newest version before the import; 0 if there was none."}
        differences:
          type: array
          items: {$ref: "#/components/schemas/Difference"}
          description: From that version to the result.
        conflicts:
          type: array
          items: {$ref: "#/components/schemas/Difference"}
          description: Where both an admin and the source made a change. The admin's, before, is kept; after is the source's.
    Paste:
      type: object
      required: [key, text]
      properties:
        key: {type: string, description: The connector's key.}
        text: {type: string, description: "Code or prose about one endpoint, of 8 KB at most."}
    PasteModel:
      type: object
      properties:
        model: {type: string, description: Absent if no provider is configured.}
    DraftAction:
      type: string
      enum: [rename_config, rename_input, config_to_input, input_to_config, keep]
    DraftEdit:
      type: object
      required: [definition, action]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        action: {$ref: "#/components/schemas/DraftAction"}
        operation: {type: integer, description: The place in ops of the input's operation.}
        key: {type: string, description: The config or input.}
        to: {type: string, description: Its new key.}
        keys: {type: array, items: {type: string}, description: The operations to keep. What only the others use goes with them.}
    DraftPreview:
      description: The definition holds one operation. Any text will do for a secret, since it is masked.
      type: object
      required: [definition]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        config: {type: object, additionalProperties: {type: string}}
        arguments: {type: object, additionalProperties: {$ref: "#/components/schemas/RawJSON"}}
    Preview:
      type: object
      required: [problems]
      properties:
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        request: {$ref: "#/components/schemas/SentRequest"}
        error: {type: string, description: Why there is no request.}
    Validation:
      type: object
      required: [problems]
      properties:
        problems: {type: array, items: {$ref: "#/components/schemas/Problem"}}
    InstanceSpec:
      x-go-type: bundle.Instance
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [id, connector]
      properties:
        id: {type: string, description: "A slug, fixed for life."}
        connector: {type: string}
        label: {type: string}
        note: {type: string, description: Shown to the model as operator_note.}
        disabled: {type: boolean}
        config:
          type: object
          additionalProperties: {type: string}
          description: A stored secret reads as ********. Left out or still masked, it is kept; empty, it is removed.
        tags:
          type: array
          items: {type: string}
          description: Left out, it is the connector's own tag. Empty opens the instance to every approved user.
        ops: {type: object, additionalProperties: {$ref: "#/components/schemas/OpSwitch"}}
        allow_session_config: {type: boolean}
        timeout_seconds: {type: integer}
        rate_limit_rpm: {type: integer}
        user_rate_limit_rpm: {type: integer, description: "The calls of a minute, for each user."}
        max_concurrency: {type: integer, description: "The calls at once, across gateways. By default 512 on each."}
        approval_ttl_seconds: {type: integer, description: "How long a call waits, and a decision holds. By default 3600."}
        tls: {$ref: "#/components/schemas/TLS"}
        omit_content: {type: boolean, description: "Runs keep no arguments, answers or error texts."}
        per_user: {type: boolean, description: Each user calls with a key or an OAuth account of their own.}
    OpSwitch:
      x-go-type: bundle.OpSwitch
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      properties:
        enabled: {type: boolean, description: "By default true, and false for a destructive operation."}
        admin_only: {type: boolean}
        approval: {type: boolean, description: Each call waits for a person other than its caller.}
        rate_limit_rpm: {type: integer}
    TLS:
      description: A private CA and a client certificate, as PEM.
      x-go-type: bundle.TLS
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      properties:
        ca: {type: string}
        cert: {type: string}
        key: {type: string, description: A secret.}
    InstanceStatus:
      type: string
      enum: [ready, needs_setup, disabled]
    Instance:
      type: object
      required: [spec, status, missing_keys, linked_tags, revision, updated_at]
      properties:
        spec: {$ref: "#/components/schemas/InstanceSpec"}
        status: {$ref: "#/components/schemas/InstanceStatus"}
        account: {$ref: "#/components/schemas/Account"}
        missing_keys: {type: array, items: {type: string}, description: Required configs that have no value.}
        linked_tags:
          type: array
          items: {type: string}
          description: The group and category tags that come from the connector.
        revision: {type: integer, format: int64}
        updated_at: {type: string, format: date-time}
    Auth:
      description: >-
        Adds a token to each request of an HTTP connector. Its OAuth client is in the configs client_id and
        client_secret.
      x-go-type: definition.Auth
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [scheme]
      properties:
        scheme: {type: string, enum: [oauth, sso]}
        oauth: {$ref: "#/components/schemas/OAuthSettings"}
        sso: {$ref: "#/components/schemas/SSOSettings"}
    MCPServer:
      description: A stored secret reads as ********. Left out or still masked, it is kept, unless the origin changes.
      x-go-type: definition.MCPServer
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [url]
      properties:
        url: {type: string}
        auth_scheme: {type: string, enum: [none, bearer, custom_header, oauth, sso]}
        auth_secret: {type: string, description: The token of the bearer scheme.}
        auth_headers: {type: array, items: {$ref: "#/components/schemas/HeaderRow"}}
        headers: {type: array, items: {$ref: "#/components/schemas/HeaderRow"}}
        oauth: {$ref: "#/components/schemas/OAuthSettings"}
        sso: {$ref: "#/components/schemas/SSOSettings"}
        excluded: {type: array, items: {type: string}, description: The server's own names of the tools that are left out.}
        phrases:
          type: object
          additionalProperties: {type: array, items: {type: string}}
          description: The phrases of each operation, by its key.
        pin: {type: boolean}
        synced:
          type: object
          description: What the last good sync learned. A save ignores it.
          required: [protocol_version]
          properties:
            protocol_version: {type: string}
            capabilities: {$ref: "#/components/schemas/RawJSON"}
            server_info: {$ref: "#/components/schemas/RawJSON"}
            instructions: {type: string}
    HeaderRow:
      x-go-type: definition.Header
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [key]
      properties:
        key: {type: string}
        value: {type: string}
        secret: {type: boolean}
    OAuthSettings:
      description: All optional. A client registered by hand needs the redirect URI PUBLIC_URL/upstream/callback.
      x-go-type: definition.OAuth
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      properties:
        grant: {type: string, enum: [authorization_code, client_credentials]}
        client_id: {type: string}
        client_secret: {type: string, description: A secret. Only for an MCP server.}
        register: {type: boolean, description: Prefers dynamic registration to the client metadata document.}
        scopes: {type: string, description: Separated by spaces.}
        issuer: {type: string}
        authorization_url: {type: string}
        token_url: {type: string}
        token_auth: {type: string, enum: [client_secret_basic, client_secret_post]}
        resource: {type: string}
        omit_resource: {type: boolean}
        params: {type: string, description: A query string for the request that starts the grant.}
    SSOSettings:
      x-go-type: definition.SSO
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      properties:
        audience: {type: string, description: By default the upstream's host.}
        ttl_seconds: {type: integer, minimum: 1, maximum: 3600, description: 300 if left out.}
    SkippedTool:
      x-go-type: definition.SkippedTool
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/definition}
      type: object
      required: [name, reason]
      properties:
        name: {type: string}
        reason: {type: string}
    ServerStatus:
      description: How the last sync went. Only an MCP server has one.
      type: object
      required: [connected, checked_at, skipped]
      properties:
        connected: {type: boolean}
        reason: {type: string, description: Why it is Disconnected.}
        checked_at: {type: string, format: date-time}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedTool"}}
    Sync:
      type: object
      required: [server, operations, outcome]
      properties:
        server: {$ref: "#/components/schemas/ServerStatus"}
        operations: {type: integer, description: How many are served.}
        outcome: {$ref: "#/components/schemas/Outcome"}
    ServerDraft:
      description: If the key is that of a saved server at the same origin, its secrets and accounts are used.
      type: object
      required: [definition]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        instances:
          type: array
          items: {$ref: "#/components/schemas/InstanceSpec"}
          description: The first gives the TLS settings.
        login: {type: string, description: A finished login.}
    ServerTest:
      type: object
      required: [connected, tools, skipped, latency_ms]
      properties:
        connected: {type: boolean}
        reason: {type: string}
        needs_login: {type: boolean, description: "Start a login with the definition, then test again with its id."}
        protocol_version: {type: string}
        tools: {type: array, items: {$ref: "#/components/schemas/ServerTool"}, description: The excluded ones too.}
        skipped: {type: array, items: {$ref: "#/components/schemas/SkippedTool"}}
        latency_ms: {type: number, format: double}
    ServerTool:
      type: object
      required: [name, description, destructive, excluded]
      properties:
        name: {type: string, description: The server's own.}
        description: {type: string}
        destructive: {type: boolean}
        excluded: {type: boolean}
    NewLogin:
      description: One of the two.
      type: object
      properties:
        instance: {type: string, description: "A saved instance, which gets the account when the login is done."}
        draft: {$ref: "#/components/schemas/ServerDraft"}
    LoginStatus:
      type: string
      enum: [pending, done, failed]
    Login:
      type: object
      required: [id, status, expires_at]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/LoginStatus"}
        url: {type: string, description: Given once. It works only in the browser that opens it first.}
        error: {type: string}
        expires_at: {type: string, format: date-time}
    AccountStatus:
      type: string
      enum: [not_connected, connected, needs_authorization]
    Account:
      description: Only an instance of a connector that uses OAuth has one.
      type: object
      required: [status]
      properties:
        status: {$ref: "#/components/schemas/AccountStatus"}
        reason: {type: string}
        scopes: {type: array, items: {type: string}}
        connected_by: {type: string}
        connected_at: {type: string, format: date-time}
    Credential:
      type: object
      required: [instance, label, fields, origins, terms, account, url]
      properties:
        instance: {type: string}
        label: {type: string}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}, description: "The keys to enter. With none, the user signs in."}
        origins: {type: array, items: {type: string}, description: Where the credential is sent.}
        terms: {type: string, description: Changes with where and how it is sent.}
        account: {$ref: "#/components/schemas/Account"}
        url: {type: string, description: The console's page for it.}
    OwnKeys:
      type: object
      required: [values, terms]
      properties:
        values: {type: object, additionalProperties: {type: string}}
        terms: {type: string, description: Those of the credential as the user saw it.}
    Duplicate:
      type: object
      required: [id]
      properties:
        id: {type: string}
        label: {type: string}
    Call:
      type: object
      required: [instance, operation]
      properties:
        instance: {type: string}
        operation: {type: string}
        arguments: {$ref: "#/components/schemas/RawJSON"}
        session_id: {type: string}
    DraftTest:
      description: >-
        If the instance has the id of a saved one, the secrets that it leaves out are taken from there, provided
        that they go to the same origins.
      type: object
      required: [definition, instance, operation]
      properties:
        definition: {$ref: "#/components/schemas/Definition"}
        instance: {$ref: "#/components/schemas/InstanceSpec"}
        operation: {type: string}
        arguments: {$ref: "#/components/schemas/RawJSON"}
    CallResult:
      type: object
      required: [status, body, latency_ms]
      properties:
        run_id: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        error: {type: string}
        http_status: {type: integer}
        media_type: {type: string}
        body: {type: string, description: The masked answer.}
        base64: {type: boolean, description: "The answer is binary, and body is its base64."}
        notice: {type: string}
        latency_ms: {type: number, format: double}
        request: {$ref: "#/components/schemas/SentRequest"}
    SentRequest:
      description: The request as it was sent, with secrets masked.
      type: object
      required: [method, url, headers, body]
      properties:
        method: {type: string}
        url: {type: string}
        headers: {type: object, additionalProperties: {type: string}}
        body: {type: string}
    BundleUser:
      description: A user in a bundle is approved.
      x-go-type: bundle.User
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [email]
      properties:
        email: {type: string}
        name: {type: string}
        admin: {type: boolean}
        rate_limit_rpm: {type: integer, x-go-name: RateLimitRPM, description: "The calls of a minute, to all instances together."}
        service: {type: boolean}
        disabled: {type: boolean}
        groups: {type: array, items: {type: string}}
        tags: {type: array, items: {type: string}}
        roles: {type: array, items: {type: string}, description: "auditor, approver, or owner:KEY for a connector."}
    UserStatus:
      type: string
      enum: [pending, approved, disabled]
    UserSpec:
      description: The status is approved unless it is given.
      type: object
      required: [email]
      properties:
        email: {type: string}
        name: {type: string}
        admin: {type: boolean}
        rate_limit_rpm: {type: integer, x-go-name: RateLimitRPM, description: "The calls of a minute, to all instances together."}
        status: {$ref: "#/components/schemas/UserStatus"}
        groups: {type: array, items: {type: string}}
        tags: {type: array, items: {type: string}}
        service: {type: boolean, description: "An agent's account, which has tokens and never signs in. Fixed for life."}
        roles: {type: array, items: {type: string}, description: "auditor, approver, or owner:KEY for a connector."}
    User:
      type: object
      required: [id, email, name, admin, status, groups, tags, effective_tags, revision, created_at]
      properties:
        id: {type: string}
        email: {type: string}
        name: {type: string}
        admin: {type: boolean}
        rate_limit_rpm: {type: integer, x-go-name: RateLimitRPM, description: "The calls of a minute, to all instances together."}
        status: {$ref: "#/components/schemas/UserStatus"}
        groups: {type: array, items: {type: string}}
        tags: {type: array, items: {type: string}, description: The user's own tags.}
        effective_tags: {type: array, items: {type: string}, description: Their own and those of their groups.}
        service: {type: boolean}
        identity: {allOf: [{$ref: "#/components/schemas/Identity"}], x-go-type-skip-optional-pointer: false}
        revision: {type: integer, format: int64}
        created_at: {type: string, format: date-time}
        roles: {type: array, items: {type: string}, description: "auditor, approver, or owner:KEY for a connector."}
        effective_roles: {type: array, items: {type: string}, description: Their own and those of their groups.}
    UserPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/User"}}
        next_cursor: {type: string, description: Absent on the last page.}
    Connection:
      type: object
      required: [id, name, redirect_host, resource, read_only, created_at, refreshed_at]
      properties:
        id: {type: string}
        name: {type: string, description: What the client calls itself.}
        redirect_host: {type: string}
        resource: {type: string, description: The MCP endpoint that it may use.}
        read_only: {type: boolean}
        created_at: {type: string, format: date-time}
        refreshed_at: {type: string, format: date-time}
    ConsentRequest:
      type: object
      required: [client, redirect_host, local, resource, read_only]
      properties:
        client: {type: string, description: What the client calls itself.}
        publisher: {type: string, description: "The host of its metadata document, if it has one."}
        redirect_host: {type: string}
        local: {type: boolean, description: The answer goes to a program on the user's machine.}
        resource: {type: string}
        read_only: {type: boolean, description: The client asks only to read.}
    Consent:
      type: object
      required: [request, allow]
      properties:
        request: {type: string}
        allow: {type: boolean}
        read_only: {type: boolean}
    Redirect:
      type: object
      required: [url]
      properties:
        url: {type: string}
    SignInOptions:
      type: object
      required: [providers]
      properties:
        providers: {type: array, items: {$ref: "#/components/schemas/SignInProvider"}}
        problem: {type: string, description: Why this browser's last sign-in at a provider failed. It is told once.}
    SignInProvider:
      type: object
      required: [name, url]
      properties:
        name: {type: string}
        url: {type: string, description: "Where a browser starts. The parameter next is the path to come back to."}
    Credentials:
      type: object
      required: [email, password]
      properties:
        email: {type: string}
        password: {type: string}
    PasswordChange:
      type: object
      required: [password]
      properties:
        current: {type: string, description: Needed if the user has a password.}
        password: {type: string}
    SignInLink:
      type: object
      required: [url, expires_at]
      properties:
        url: {type: string}
        expires_at: {type: string, format: date-time}
    LinkUse:
      type: object
      required: [secret]
      properties:
        secret: {type: string, description: The link's fragment.}
        password: {type: string, description: A new password for the user.}
    Invitation:
      type: object
      required: [email]
      properties:
        email: {type: string}
    Identity:
      description: A user's account at an identity provider.
      type: object
      required: [issuer, subject, groups, confirmed_at, lapses_at]
      properties:
        issuer: {type: string}
        subject: {type: string}
        groups: {type: array, items: {type: string}, description: The groups that the provider's claims put the user in.}
        confirmed_at: {type: string, format: date-time}
        lapses_at: {type: string, format: date-time, description: When access ends unless the provider confirms the user again.}
    ProviderSpec:
      x-go-type: bundle.Provider
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [key, issuer]
      properties:
        key: {type: string}
        name: {type: string}
        issuer: {type: string}
        client_id: {type: string, description: Lets people sign in through the provider.}
        client_secret: {type: string, description: "Left out or still masked, the stored one is kept."}
        scopes: {type: array, items: {type: string}}
        jwt_audience: {type: string, description: Lets gateways accept the provider's JWTs for this audience.}
        groups_claim: {type: string}
        groups: {type: object, additionalProperties: {type: string}, description: From a value of that claim to a group.}
        confirm_within: {type: string, description: "Such as 24h, which is the default."}
    Provider:
      type: object
      required: [spec, revision]
      properties:
        spec: {$ref: "#/components/schemas/ProviderSpec"}
        revision: {type: integer, format: int64}
    ProviderList:
      type: object
      required: [items, redirect_uri]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Provider"}}
        redirect_uri: {type: string, description: What to register with each provider.}
    Me:
      type: object
      required: [user, mcp_url]
      properties:
        user: {$ref: "#/components/schemas/User"}
        mcp_url: {type: string}
        has_password: {type: boolean}
    ToolsetSpec:
      x-go-type: bundle.Toolset
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [key, tools]
      properties:
        key: {type: string}
        description: {type: string}
        tools: {type: array, items: {type: string}, description: Tool ids.}
        names: {type: object, additionalProperties: {type: string}, description: "Replaces the usual name of a tool, by its id."}
    Toolset:
      type: object
      required: [spec, tools, revision]
      properties:
        spec: {$ref: "#/components/schemas/ToolsetSpec"}
        tools: {type: array, items: {$ref: "#/components/schemas/ToolsetTool"}}
        revision: {type: integer, format: int64}
    ToolsetTool:
      type: object
      required: [tool_id, name, exists]
      properties:
        tool_id: {type: string}
        name: {type: string, description: What clients see.}
        exists: {type: boolean}
    Miss:
      type: object
      required: [id, query, times, last_at, found_nothing, tool_id, rank]
      properties:
        id: {type: string}
        query: {type: string}
        times: {type: integer}
        last_at: {type: string, format: date-time}
        found_nothing: {type: boolean}
        tool_id: {type: string, description: "What the user ran next, or empty."}
        rank: {type: integer, description: "Its place among the hits from 1, or 0 if it was not among them."}
    PhraseTarget:
      type: object
      required: [tool_id]
      properties:
        tool_id: {type: string}
    GroupSpec:
      x-go-type: bundle.Group
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [name]
      properties:
        name: {type: string}
        tags: {type: array, items: {type: string}}
        roles: {type: array, items: {type: string}, description: "auditor, approver, or owner:KEY for a connector."}
    Group:
      type: object
      required: [name, tags, members, revision]
      properties:
        name: {type: string}
        tags: {type: array, items: {type: string}}
        members: {type: integer}
        revision: {type: integer, format: int64}
        roles: {type: array, items: {type: string}, description: "auditor, approver, or owner:KEY for a connector."}
    TagKind:
      description: Only filter tags restrict.
      type: string
      enum: [filter, group, category]
    TagSpec:
      x-go-type: bundle.Tag
      x-go-type-import: {path: github.com/wickgate/wickgate/internal/bundle}
      type: object
      required: [name]
      properties:
        name: {type: string}
        description: {type: string}
        kind: {$ref: "#/components/schemas/TagKind"}
    Tag:
      type: object
      required: [name, description, kind, system, revision]
      properties:
        name: {type: string}
        description: {type: string}
        kind: {$ref: "#/components/schemas/TagKind"}
        system: {type: boolean, description: Made for a connector. Its kind is fixed.}
        revision: {type: integer, format: int64}
    TagDetail:
      type: object
      required: [tag, users, groups, instances]
      properties:
        tag: {$ref: "#/components/schemas/Tag"}
        users: {type: array, items: {type: string}, description: Emails.}
        groups: {type: array, items: {type: string}}
        instances: {type: array, items: {type: string}}
    Holders:
      type: object
      properties:
        users: {type: array, items: {type: string}, description: Emails.}
        groups: {type: array, items: {type: string}}
    InstanceTools:
      type: object
      required: [id, connector, label, description, tools]
      properties:
        id: {type: string}
        connector: {type: string}
        label: {type: string}
        description: {type: string}
        tools: {type: array, items: {$ref: "#/components/schemas/Tool"}}
    Tool:
      type: object
      required: [tool_id, operation, name, description, destructive]
      properties:
        tool_id: {type: string}
        operation: {type: string}
        name: {type: string}
        description: {type: string}
        destructive: {type: boolean}
        input_schema: {$ref: "#/components/schemas/RawJSON"}
    Verdict:
      type: object
      required: [allowed, reason, explanation]
      properties:
        allowed: {type: boolean}
        reason: {type: string, description: A stable code.}
        explanation: {type: string}
    Workspace:
      type: object
      required: [session_id, sessions, instances, bases, idled_out]
      properties:
        session_id: {type: string}
        sessions: {type: array, items: {type: string}, description: "The caller's sessions that have instances, the latest first."}
        instances: {type: array, items: {$ref: "#/components/schemas/SessionInstance"}}
        bases: {type: object, additionalProperties: {type: string}, description: "The names of the connectors that can be added, by key."}
        idled_out: {type: array, items: {type: string}, description: The labels of the instances that the session lost by idling.}
    SessionInstance:
      type: object
      required: [id, base_key, label, fields, config, missing_keys, testable, waiting, asked_keys, reason]
      properties:
        id: {type: string}
        base_key: {type: string}
        label: {type: string}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
        config: {type: object, additionalProperties: {type: string}, description: A stored secret reads as ********.}
        missing_keys: {type: array, items: {type: string}}
        testable: {type: boolean, description: The connector has a health operation.}
        waiting: {type: boolean, description: An agent waits for a person to fill in config.}
        asked_keys: {type: array, items: {type: string}, description: What the agent asked for. Empty means every config.}
        reason: {type: string, description: The agent's own words.}
    WorkspaceAction:
      type: object
      required: [action, session_id]
      properties:
        action: {type: string, description: "add, duplicate, set_config, test, remove or end."}
        session_id: {type: string}
        base_key: {type: string}
        connector_id: {type: string}
        label: {type: string}
        values: {type: object, additionalProperties: {type: string}}
    Plaintext:
      type: object
      required: [value]
      properties:
        value: {type: string}
    Encrypted:
      type: object
      required: [token]
      properties:
        token: {type: string}
    NewToken:
      type: object
      properties:
        user: {type: string, description: An id or email; by default the caller. Only an admin may name another.}
        name: {type: string}
        expires_at: {type: string, format: date-time, description: "Left out, the token does not expire."}
        read_only: {type: boolean, description: The token runs only reads.}
        toolset: {type: string, description: The token runs only the tools of the toolset with this key.}
    Token:
      type: object
      required: [id, user, name, hint, created_at]
      properties:
        id: {type: string}
        user: {type: string, description: The owner's email.}
        name: {type: string}
        hint: {type: string, description: "The start of the secret, to tell tokens apart."}
        read_only: {type: boolean, description: The token runs only reads.}
        toolset: {type: string, description: The token runs only the tools of the toolset with this key.}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
    IssuedToken:
      type: object
      required: [secret, token, outcome]
      properties:
        secret: {type: string}
        token: {$ref: "#/components/schemas/Token"}
        outcome: {$ref: "#/components/schemas/Outcome"}
    RunStatus:
      type: string
      enum: [running, success, error, denied, cancelled, unknown]
    ExportFormat:
      type: string
      enum: [csv, jsonl]
    TrailReport:
      type: object
      required: [intact, runs, changes, problems, findings, notes, checkpoint]
      properties:
        intact: {type: boolean}
        runs: {type: integer, format: int64}
        changes: {type: integer, format: int64}
        problems: {type: integer, format: int64}
        findings: {type: array, items: {$ref: "#/components/schemas/TrailFinding"}, description: "The first 1,000 problems."}
        notes: {type: array, items: {type: string}}
        checkpoint: {type: string}
    TrailFinding:
      type: object
      required: [subject, id, problem]
      properties:
        subject: {type: string, description: "run, change or batch."}
        id: {type: string}
        problem: {type: string, description: "Of a run or a change: edited, removed or inserted."}
    TrailHead:
      type: object
      required: [checkpoint, sinks]
      properties:
        checkpoint: {type: string}
        sinks: {type: array, items: {$ref: "#/components/schemas/TrailSink"}}
    TrailSink:
      type: object
      required: [format, host, behind]
      properties:
        format: {type: string, description: otlp or jsonl.}
        host: {type: string}
        behind: {type: integer, format: int64, description: The batches that it has yet to take.}
        error: {type: string}
    Run:
      type: object
      required: [id, status, instance, connector, version, operation, user_id, user, source, request, request_size, response, response_size, write, started_at, latency_ms]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        instance: {type: string}
        connector: {type: string}
        version: {type: integer, format: int64}
        operation: {type: string}
        user_id: {type: string}
        user: {type: string, description: The caller's email.}
        token_id: {type: string}
        session_id: {type: string}
        source: {type: string, description: "mcp, test or retry."}
        request: {type: string, description: "The arguments as JSON text, with secret inputs masked."}
        request_size: {type: integer, format: int64}
        request_truncated: {type: boolean}
        response: {type: string, description: The start of the masked answer.}
        response_size: {type: integer, format: int64}
        response_truncated: {type: boolean}
        error: {type: string}
        http_status: {type: integer}
        write: {type: boolean}
        started_at: {type: string, format: date-time}
        latency_ms: {type: number, format: double}
        ip_address: {type: string}
        user_agent: {type: string}
        parent_run_id: {type: string, description: The run that this one retried.}
    RunPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Run"}}
        behind: {type: boolean, description: Recent calls may be missing because they are still being stored.}
        next_cursor: {type: string, description: Absent on the last page.}
    RunCount:
      type: object
      required: [count]
      properties:
        count: {type: integer, format: int64}
        behind: {type: boolean, description: Recent calls may be missing because they are still being stored.}
    RunTail:
      type: object
      required: [items, cursor]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Run"}, description: "Newest first. Merge them by id."}
        cursor: {type: string}
        skipped: {type: boolean, description: "Too much happened to return it all. List again to fill the gap."}
    RunStats:
      type: object
      required: [step_seconds, total, buckets, instances]
      properties:
        step_seconds: {type: integer}
        total: {$ref: "#/components/schemas/RunFigures"}
        buckets: {type: array, items: {$ref: "#/components/schemas/RunBucket"}, description: "Oldest first, without gaps."}
        instances:
          type: array
          items: {$ref: "#/components/schemas/InstanceRuns"}
          description: The 20 busiest, or none when an instance was named.
    RunBucket:
      type: object
      required: [start, figures]
      properties:
        start: {type: string, format: date-time}
        figures: {$ref: "#/components/schemas/RunFigures"}
    InstanceRuns:
      type: object
      required: [instance, figures]
      properties:
        instance: {type: string}
        figures: {$ref: "#/components/schemas/RunFigures"}
    RunFigures:
      description: The percentiles are estimates, and are absent when no call was admitted.
      type: object
      required: [calls, errors, denied]
      properties:
        calls: {type: integer, format: int64}
        errors: {type: integer, format: int64, description: Runs with the status error or unknown.}
        denied: {type: integer, format: int64}
        p50_ms: {type: number, format: double}
        p95_ms: {type: number, format: double}
    Replica:
      type: object
      required: [id, role, hostname, revision, draining, started_at]
      properties:
        id: {type: string}
        role: {type: string, description: gateway or worker.}
        hostname: {type: string}
        revision: {type: integer, format: int64}
        error: {type: string, description: Why it can't apply a newer revision.}
        draining: {type: boolean}
        builtins: {type: array, items: {type: string}, description: The keys of a worker's Go connectors.}
        master_ids: {type: array, items: {type: string}, description: The master keys that a worker holds.}
        started_at: {type: string, format: date-time}
    Fleet:
      type: object
      required: [revision, replicas]
      properties:
        revision: {type: integer, format: int64, description: The newest revision.}
        replicas: {type: array, items: {$ref: "#/components/schemas/Replica"}}
    Check:
      type: object
      required: [name, status, message]
      properties:
        name: {type: string, description: The part of the deployment.}
        status: {$ref: "#/components/schemas/CheckStatus"}
        message: {type: string}
        fix: {type: string, description: "What to do, unless it is ok."}
    CheckStatus:
      type: string
      enum: [ok, warning, failed]
    Rotation:
      type: object
      required: [master_id, outcome]
      properties:
        master_id: {type: string}
        outcome: {$ref: "#/components/schemas/Outcome"}
