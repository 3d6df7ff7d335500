// Starts the emulator telegram-test-api on the port that it is given, on loopback.
"use strict";

/** @type {new (config: {host: string, port: number}) => {start(): Promise<void>, addBotMessage(message: object, token: string): {date: number}}} */
const Emulator = require(process.argv[2]);

const server = new Emulator({ host: "127.0.0.1", port: Number(process.argv[3]) });

// The emulator dates a bot's message in milliseconds and a user's in seconds. The Bot API uses seconds for both.
const add = server.addBotMessage.bind(server);
server.addBotMessage = (message, token) => {
  const sent = add(message, token);
  return { ...sent, date: Math.floor(sent.date / 1000) };
};
void server.start();
