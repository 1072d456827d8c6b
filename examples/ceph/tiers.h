/* The three processes. Each user has a lane through all of them, with a thread in each. */
#pragma once

struct lane {
	unsigned user;
	int front; /* the socket that requests come by */
	int back;  /* the one to the next tier */
};

/* Each returns when a neighbour in its lane has gone. */
void user_run(const struct lane *lane);
void gateway_run(const struct lane *lane);
void storage_run(const struct lane *lane);
