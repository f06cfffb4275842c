import { render } from "preact";
import { connect } from "./state/connection";
import { followUpgrades } from "./state/upgrade";
import { App } from "./views/App";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/transcript.css";
import "./styles/cards.css";
import "./styles/composer.css";
import "./styles/work.css";
import "./styles/panels.css";
import "./styles/adopted.css";

connect();
followUpgrades();
render(<App />, document.body);
