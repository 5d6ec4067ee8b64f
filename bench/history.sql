-- One day of invented runs, as a partition: $COUNT of them, $AGO days ago. Attaching it builds its indexes.
--
-- Two agents make 30% of the calls, each on an instance of its own. Until two weeks ago a further 20% went to
-- an instance that is now retired. The rest are of 10,000 users on 1,000 instances, a few of them far busier
-- than the others. Each day has one cancelled run, and one in 10,000 is a test.
CREATE UNLOGGED TABLE $TABLE (LIKE runs INCLUDING DEFAULTS INCLUDING STORAGE);
INSERT INTO $TABLE (id, started_at, latency_us, status, source, user_id, user_email, instance_id, connector, operation,
    version, write, http_status, token_id, session_id, gateway_id, ip_address, user_agent, error, sealed_inputs,
    request, request_size, response, response_size)
SELECT (lpad(to_hex(ms), 12, '0') || lpad(to_hex(i), 20, '0'))::uuid, to_timestamp(ms / 1000.0::float), 3000 + i % 997 * 100,
    CASE WHEN i = 7 THEN 'cancelled' WHEN luck < 0.03 THEN 'error' WHEN luck < 0.04 THEN 'denied' ELSE 'success' END,
    CASE WHEN i % 10000 = 9 THEN 'test' ELSE 'mcp' END,
    CASE person WHEN 0 THEN '$AGENT' ELSE '00000000-0000-7000-8000-' || lpad(person::text, 12, '0') END,
    'user' || person || '@example.com',
    CASE share WHEN 0 THEN 'shop' WHEN 1 THEN 'crm' WHEN 2 THEN 'retired' ELSE 'instance' || place END,
    CASE share WHEN 0 THEN 'shop' WHEN 1 THEN 'crm' WHEN 2 THEN 'retired' ELSE 'api' || place % 100 END,
    CASE share WHEN 0 THEN 'get_item' WHEN 1 THEN 'find_contact' ELSE 'op' || i % 199 END,
    1, false, 200, '', '', '', '192.0.2.1', 'bench', '', '', '{"id":"42"}', 11, repeat('x', 200)::bytea, 200
FROM (
    SELECT *, CASE WHEN share < 2 THEN share ELSE 2 + floor(9998 * random() ^ 3)::int END AS person
    FROM (
        SELECT i, $START + i * 86400000::bigint / $COUNT AS ms, random() AS luck, floor(1000 * random() ^ 3)::int AS place,
            CASE WHEN i % 20 < 6 THEN i % 2 WHEN i % 20 < 10 AND $AGO > 14 THEN 2 ELSE 3 END AS share
        FROM generate_series(0, $COUNT - 1) AS i) AS drawn
    OFFSET 0) AS chosen;
INSERT INTO run_tallies
SELECT date_bin('30 min', started_at, 'epoch'), instance_id, status, floor(ln(latency_us) / ln(2) * 4), count(*)
FROM $TABLE GROUP BY 1, 2, 3, 4;
ALTER TABLE runs ATTACH PARTITION $TABLE FOR VALUES
    FROM (rpad(lpad(to_hex($START), 12, '0'), 32, '0')::uuid) TO (rpad(lpad(to_hex($START + 86400000), 12, '0'), 32, '0')::uuid);
