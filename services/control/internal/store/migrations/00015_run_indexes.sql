-- +goose Up

-- After the id, each index has hashes of the other filters, so that a search for several
-- passes over runs without reading their rows. Keys of fixed width are the quickest to pass
-- over, and the included column lets a count do without the rows. NULLS FIRST makes an order
-- that the primary key can't give: see trail.Filter. The usual status and source have no entries.
DROP INDEX runs_instance_id_id_idx, runs_connector_id_idx, runs_operation_id_idx, runs_user_id_id_idx,
    runs_status_id_idx, runs_source_id_idx;

CREATE INDEX runs_by_instance ON runs
    (hashtext(instance_id), id NULLS FIRST, hashtext(user_id), hashtext(operation), hashtext(status), hashtext(connector))
    INCLUDE (instance_id);
CREATE INDEX runs_by_connector ON runs
    (hashtext(connector), id NULLS FIRST, hashtext(user_id), hashtext(operation), hashtext(status), hashtext(instance_id))
    INCLUDE (connector);
CREATE INDEX runs_by_operation ON runs
    (hashtext(operation), id NULLS FIRST, hashtext(user_id), hashtext(instance_id), hashtext(status), hashtext(connector))
    INCLUDE (operation);
CREATE INDEX runs_by_user ON runs
    (hashtext(user_id), id NULLS FIRST, hashtext(instance_id), hashtext(operation), hashtext(status), hashtext(connector))
    INCLUDE (user_id);
CREATE INDEX runs_by_status ON runs
    (status, id NULLS FIRST, hashtext(instance_id), hashtext(user_id), hashtext(operation), hashtext(connector))
    WHERE status <> 'success';
CREATE INDEX runs_by_source ON runs
    (source, id NULLS FIRST, hashtext(instance_id), hashtext(user_id), hashtext(operation), hashtext(status), hashtext(connector))
    WHERE source <> 'mcp';
