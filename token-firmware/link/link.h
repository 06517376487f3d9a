/* Carries requests from the serial port to the token, and its replies back. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

/* One turn of the main loop: serves a request if one has arrived. Call token_start first. */
void link_poll(void);

#endif
