-- rows: 600000
-- A help desk's tickets, each with about six watchers.
{% set tickets = [rows // 6, 1] | max %}
CREATE {{ unlogged }} TABLE ticket AS
SELECT id,
	md5('ticket' || id)::uuid AS token,
	{{ m.pick("sentence") }}::varchar(200) AS subject,
	{{ m.pick("user_name", choices=20000) }} || id || '@' || {{ m.pick("domain_name") }} AS reporter,
	{{ m.pick("color_name", choices=5) }}::varchar(30) AS queue,
	{{ m.below(4) }}::int2 AS priority,
	random() < 0.02 AS public,
	{{ m.timestamptz() }} AS opened,
	CASE WHEN random() < 0.7 THEN {{ m.timestamptz() }} END AS closed,
	CASE WHEN random() < 0.3 THEN ({{ m.below(4000) }} * 0.25)::numeric(8, 2) END AS hours,
	jsonb_build_object('channel', {{ m.pick("word", choices=4) }}, 'client',
		jsonb_build_object('version', {{ m.below(30) }}, 'host', {{ m.pick("hostname") }}),
		'tags', jsonb_build_array({{ m.pick("word") }}, {{ m.pick("word") }})) AS details,
	{{ m.pick("paragraph") }} AS summary
FROM {{ m.ids(tickets) }};
ALTER TABLE ticket ADD PRIMARY KEY (id);

CREATE {{ unlogged }} TABLE watcher AS
SELECT id, 1 + {{ m.below(tickets) }} AS ticket_id, {{ m.below(20) }} AS team
FROM {{ m.ids(rows) }};
