// Each module shows one part of the page, and follows the connection by itself.

import { stayConnected } from "./connection.js";
import "./health.js";
import "./stage.js";
import "./verdict.js";
import "./teaching.js";
import "./hindsight.js";
import "./known.js";
import "./growth.js";
import "./episodes.js";

stayConnected();
