-- Worlds of a team's real tools.

CREATE TABLE world_services (
    world TEXT PRIMARY KEY REFERENCES worlds,
    service TEXT NOT NULL, -- a Service as JSON: the tools, and a lead's settings
    connection TEXT -- a Connection as JSON. No export carries it, since its command is run
);
