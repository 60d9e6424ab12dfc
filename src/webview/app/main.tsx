import { createRoot } from 'react-dom/client';
import { Office } from './office.tsx';
import { syncWithHost } from './sync.ts';
import '@fontsource-variable/inter/wght.css';
import './styles/theme.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/work.css';
import './styles/panels.css';

syncWithHost();
createRoot(document.body.appendChild(document.createElement('main'))).render(<Office />);
